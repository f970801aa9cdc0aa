from .formulas import sentence_html as sentence_html
from .formulas import steps_html as steps_html
from .latex.document import document as document
from .latex.document import sentence_latex as sentence_latex
from .latex.document import steps_latex as steps_latex
from .pages import web_page as web_page
