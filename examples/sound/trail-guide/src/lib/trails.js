export const trails = [
  {
    slug: "mirror-lake", name: "Mirror Lake", difficulty: "Easy", km: 4.2, ascent: 60, hours: 1.5,
    description: "A level loop on gravel and boardwalk, with still water and picnic spots on the north shore.",
  },
  {
    slug: "fern-hollow", name: "Fern Hollow", difficulty: "Easy", km: 6, ascent: 140, hours: 2,
    description: "A shaded woodland path that follows the creek to a small waterfall. Muddy after rain.",
  },
  {
    slug: "copper-ridge", name: "Copper Ridge", difficulty: "Moderate", km: 10.5, ascent: 520, hours: 4,
    description: "Switchbacks lead to an open ridge of red rock. There is no water on the route.",
  },
  {
    slug: "granite-peak", name: "Granite Peak", difficulty: "Hard", km: 16.8, ascent: 1240, hours: 7,
    description: "A long climb with a short scramble below the summit. Start early and watch the weather.",
  },
];
