# Chromium reads its debugging protocol from descriptor 3 and writes it to 4. Here those are the
# container's stdin and stdout, so no port listens, and Chromium exits when its owner goes away.
exec /usr/lib/chromium/chromium-headless-shell "$@" 3<&0 4>&1 0</dev/null 1>&2
