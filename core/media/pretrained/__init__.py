"""Extractors from outside: pretrained networks, embedding services and plug-ins."""
