from .formulas import sentence_html as sentence_html, steps_html as steps_html
from .latex.document import document as document, sentence_latex as sentence_latex, steps_latex as steps_latex
from .pages import web_page as web_page
