import { must, supabase } from "./backend.js";
import { button, field, form, h } from "./dom.js";

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const posts = () => supabase.from("posts").select("*, author:profiles(*), likes(user_id)").order("id", { ascending: false });

function byline({ username, avatar, is_pro }) {
  const picture = avatar && h("img", { src: avatar, alt: `Avatar of ${username}` });
  const name = h("a", { href: `#profile/${username}` }, `@${username}`);
  return h("div", { className: "row" }, picture, name, is_pro && h("span", { className: "badge" }, "Pro"));
}

function postView({ me, render }, post) {
  const like = { post_id: post.id, user_id: me.id };
  const isLiked = post.likes.some(({ user_id }) => user_id === me.id);
  const then = (request) => () => must(request()).then(render);
  const toggle = () => (isLiked ? supabase.from("likes").delete().match(like) : supabase.from("likes").insert(like));
  const remove = () => supabase.from("posts").delete().eq("id", post.id);
  const controls = [
    button("like", isLiked ? "Unlike" : "Like", then(toggle)),
    h("span", {}, count(post.likes.length, "like")),
    post.author_id === me.id && button("delete", "Delete", then(remove)),
  ];
  return h("article", {}, byline(post.author), h("p", {}, post.body), h("div", { className: "row" }, controls));
}

async function list(context, query, whenEmpty) {
  const found = await must(query);
  return h("div", { id: "posts" }, found.length ? found.map((post) => postView(context, post)) : whenEmpty);
}

export async function home(context) {
  const { me, render } = context;
  const limit = me.is_pro ? 500 : 140;
  const follows = await must(supabase.from("follows").select().eq("follower_id", me.id));
  const authors = [me.id, ...follows.map((follow) => follow.followed_id)];

  async function publish({ body }) {
    if (!body.trim()) throw new Error("Write something first.");
    if (body.length > limit) throw new Error(`A post can have at most ${limit} characters.`);
    await must(supabase.from("posts").insert({ body }));
    await render();
  }

  return [
    form("compose", "Post", [h("label", {}, "What's new?", h("textarea", { name: "body" }))], publish),
    await list(context, posts().in("author_id", authors), "Your feed is empty."),
  ];
}

export async function search(context, words) {
  const go = (given) => (location.hash = `search/${encodeURIComponent(given.words)}`);
  const box = form("search-form", "Find", [field("Words in a post", "words", { value: words })], go);
  return words ? [box, await list(context, posts().ilike("body", `%${words}%`), "No posts match.")] : [box];
}

export async function profile(context, username) {
  const { me, render } = context;
  const [person] = await must(supabase.from("profiles").select().eq("username", username));
  if (!person) return [h("section", {}, "There is no such user.")];
  const followers = await must(supabase.from("follows").select().eq("followed_id", person.id));
  const isFollowed = followers.some(({ follower_id }) => follower_id === me.id);

  async function toggle() {
    const follow = { follower_id: me.id, followed_id: person.id };
    await must(isFollowed ? supabase.from("follows").delete().match(follow) : supabase.from("follows").insert(follow));
    await render();
  }

  const control = person.id !== me.id && button("follow", isFollowed ? "Unfollow" : "Follow", toggle);
  return [
    h("section", { id: "person" }, byline(person), h("div", {}, person.bio), count(followers.length, "follower"), control),
    await list(context, posts().eq("author_id", person.id), "No posts yet."),
  ];
}
