"""The formula language: text becomes one syntax tree, which is evaluated, enclosed and typeset."""
