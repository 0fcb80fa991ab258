"""Next, with the app or the pages router."""

from .evidence import Framework

DETECTOR = Framework(
    stack="next",
    commands=("next",),
    packages=("next",),
    configs=("next.config.*",),
    sources=("app/layout.*", "src/app/layout.*", "pages/index.[jt]s*", "src/pages/index.[jt]s*"),
    default_build=lambda _: "next build",
)
