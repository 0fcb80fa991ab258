create table profiles (
  id uuid primary key references auth.users on delete cascade,
  username text not null unique,
  bio text not null default '',
  avatar text,
  is_pro boolean not null default false
);
create table posts (
  id bigint generated always as identity primary key,
  author_id uuid not null default auth.uid() references profiles,
  body text not null
);
create table likes (
  post_id bigint references posts on delete cascade,
  user_id uuid references auth.users,
  primary key (post_id, user_id)
);
create table follows (
  follower_id uuid references profiles,
  followed_id uuid references profiles,
  primary key (follower_id, followed_id)
);

create function add_profile() returns trigger language plpgsql security definer as $$
begin
  insert into public.profiles (id, username) values (new.id, new.raw_user_meta_data ->> 'username');
  return new;
end $$;
create trigger add_profile after insert on auth.users for each row execute function add_profile();

alter table profiles enable row level security;
alter table posts enable row level security;
alter table likes enable row level security;
alter table follows enable row level security;
create policy "anyone reads" on profiles for select using (true);
create policy "anyone reads" on posts for select using (true);
create policy "anyone reads" on likes for select using (true);
create policy "anyone reads" on follows for select using (true);
create policy "the owner edits" on profiles for update using (id = auth.uid());
create policy "the author writes" on posts for all using (author_id = auth.uid());
create policy "the owner writes" on likes for all using (user_id = auth.uid());
create policy "the follower writes" on follows for all using (follower_id = auth.uid());

-- Only the server makes someone a Pro member.
revoke update on profiles from anon, authenticated;
grant update (bio, avatar) on profiles to authenticated;

insert into storage.buckets (id, name, public) values ('avatars', 'avatars', true);
create policy "the owner uploads" on storage.objects for all
  using (bucket_id = 'avatars' and (storage.foldername(name))[1] = auth.uid()::text);
