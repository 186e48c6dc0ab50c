"""The descriptors of images, classic and neural."""
