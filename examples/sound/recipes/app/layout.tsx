import type { Metadata } from "next";
import type { ReactNode } from "react";
import Nav from "./Nav";
import "./globals.css";

export const metadata: Metadata = { title: "Weeknight Kitchen", icons: "/logo.svg" };

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en">
      <body>
        <header>
          <p className="brand">
            <img src="/logo.svg" alt="" width={32} height={32} />
            Weeknight Kitchen
          </p>
          <Nav />
        </header>
        <main>{children}</main>
      </body>
    </html>
  );
}
