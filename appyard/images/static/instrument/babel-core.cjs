exports.template = require("@babel/template").default;
