# Generated code nests deeply, and Babel walks it recursively.
exec node --stack-size=4000 --snapshot-blob /opt/appyard/instrument.blob "$@"
