"""The 3D viewer. Nothing else imports vispy."""
