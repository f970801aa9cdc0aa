"""LaTeX that pdfLaTeX compiles, and that fits its page, whatever the text and the formulas."""
