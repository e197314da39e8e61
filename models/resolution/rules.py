"""The version of the rules for names and values."""

#: Raise it when a change to the code or to a word list gives other entities or facts for the same evidence. Each
#: knowledge base then resolves its names again at its next run.
NAME_RULES = 3
