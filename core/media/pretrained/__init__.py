"""Pretrained networks: their files, weights and devices, and consent to use a service."""
