"""Vite, with any UI library."""

from .evidence import Framework

DETECTOR = Framework(
    stack="vite",
    commands=("vite",),
    packages=("vite",),
    configs=("vite.config.*",),
    sources=("src/main.*", "src/index.[jt]s*", "index.[jt]sx"),
    default_build=lambda _: "vite build",
)
