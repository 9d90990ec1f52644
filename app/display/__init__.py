"""How views and events are shown: tables, sentences, labels and number formats."""
