// Follows localstripe's script. A method that it lacks says so to the service, and fails as Stripe's do.
(() => {
  const create = Stripe;
  const lack = (name) => fetch(`https://api.stripe.com/lacks/${name}`).then((response) => response.json());
  const lacking = ["redirectToCheckout", "initEmbeddedCheckout", "confirmPayment", "confirmSetup", "createPaymentMethod", "retrievePaymentIntent"];
  Stripe = (key) => {
    const stripe = create(key);
    for (const name of lacking) stripe[name] = () => lack(name);
    const { elements } = stripe;
    stripe.elements = () => {
      const made = elements();
      const createElement = made.create.bind(made);
      made.create = (type) => (type === "card" || lack(`the ${type} element`), createElement(type));
      return Object.assign(made, { update() {} });
    };
    return stripe;
  };
  // React's wrapper calls these.
  Object.assign(Element.prototype, { off() {}, update() {}, once() {} });
})();
