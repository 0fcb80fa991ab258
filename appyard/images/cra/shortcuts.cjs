// Loaded before Create React App's build. Leaves out the work that only a deployment needs.
const Module = require("node:module");

function shorten(config) {
  config.optimization.minimize = false;
  config.cache = false;
  config.devtool &&= "cheap-module-source-map";
  config.plugins = config.plugins.filter((plugin) => !/^ForkTsChecker/.test(plugin.constructor.name));
  for (const rule of config.module.rules.flatMap((rule) => rule.oneOf ?? [rule])) {
    if (rule.options?.compact) rule.options.compact = false; // A cheap source map knows only lines.
  }
  // Dependencies are compiled for old browsers. Only webpack 4 needs that, to parse them.
  if (config.output.assetModuleFilename) {
    for (const rule of config.module.rules.flatMap((rule) => rule.oneOf ?? [rule])) {
      if (/babel-loader|source-map-loader/.test(rule.loader) && !rule.include) rule.exclude = /node_modules/;
    }
  }
  return config;
}

const load = Module.prototype.load;
Module.prototype.load = function (file) {
  load.call(this, file);
  const own = this.exports;
  if (file.endsWith("/react-scripts/config/webpack.config.js")) this.exports = (...args) => shorten(own(...args));
};
