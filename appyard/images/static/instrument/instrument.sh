# Generated code nests deeply, and Babel walks it recursively.
NODE_COMPILE_CACHE=/opt/appyard/compiled exec node --stack-size=4000 /opt/appyard/instrument.cjs "$@"
