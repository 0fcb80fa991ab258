import { createClient } from "@supabase/supabase-js";
import express from "express";
import nodemailer from "nodemailer";
import Stripe from "stripe";

const { env } = process;
const supabase = createClient(env.SUPABASE_URL, env.SUPABASE_SERVICE_ROLE_KEY);
const mailer = nodemailer.createTransport(env.SMTP_URL);
const stripe = new Stripe(env.STRIPE_SECRET_KEY);

const send = (user, subject, text) => mailer.sendMail({ from: "hello@example.com", to: user.email, subject, text });

async function signedIn(request, response, next) {
  const { data } = await supabase.auth.getUser(request.get("Authorization")?.replace("Bearer ", ""));
  if (!data.user) return response.status(401).json({ problem: "Sign in first." });
  request.user = data.user;
  next();
}

async function welcome({ user }, response) {
  const { username } = user.user_metadata;
  await send(user, "Welcome to Murmur", `Hello ${username}. Your page is ${env.APP_PUBLIC_URL}/#profile/${username}`);
  response.json({});
}

async function upgrade({ user, body }, response) {
  try {
    const customer = await stripe.customers.create({ email: user.email, source: body.token });
    await stripe.charges.create({ customer: customer.id, amount: 500, currency: "usd" });
  } catch (error) {
    if (error.statusCode !== 402) throw error;
    return response.json({ problem: "The card was declined." });
  }
  await supabase.from("profiles").update({ is_pro: true }).eq("id", user.id);
  await send(user, "Your receipt", "You paid $500 for Murmur Pro.");
  response.json({});
}

express()
  .use(express.static("dist"), express.json())
  .post("/api/welcome", signedIn, welcome)
  .post("/api/upgrade", signedIn, upgrade)
  .listen(env.PORT ?? 3000);
