-- What a hosted project has and Supabase Lite doesn't make.
do $$
declare name text;
begin
  foreach name in array array['anon', 'authenticated', 'service_role', 'authenticator', 'dashboard_user',
                              'supabase_admin', 'supabase_auth_admin', 'supabase_storage_admin'] loop
    if to_regrole(name) is null then execute format('create role %I', name); end if;
  end loop;
end $$;
alter role service_role bypassrls;

create schema if not exists extensions;
create extension if not exists pgcrypto with schema extensions;
create extension if not exists "uuid-ossp" with schema extensions;
alter database postgres set search_path = "$user", public, extensions;

set client_min_messages = error;
create publication supabase_realtime;

grant usage on schema public, auth, storage, extensions to anon, authenticated, service_role;
grant all on all tables in schema storage to anon, authenticated, service_role;
alter default privileges in schema public grant all on tables to anon, authenticated, service_role;
alter default privileges in schema public grant all on sequences to anon, authenticated, service_role;
alter default privileges in schema public grant all on functions to anon, authenticated, service_role;

-- Lite's own version reads a setting that nothing sets.
create or replace function auth.email() returns text language sql stable as $$ select auth.jwt() ->> 'email' $$;
