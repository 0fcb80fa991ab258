"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";

const PAGES = [
  { href: "/", label: "Recipes" },
  { href: "/shopping-list", label: "Shopping list" },
];

export default function Nav() {
  const pathname = usePathname();
  return (
    <nav>
      {PAGES.map(({ href, label }) =>
        href === pathname ? <span key={href} aria-current="page">{label}</span> : <Link key={href} href={href}>{label}</Link>,
      )}
    </nav>
  );
}
