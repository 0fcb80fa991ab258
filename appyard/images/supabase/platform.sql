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

-- Lite writes its own JSON columns as JSON strings, in which an app's `raw_user_meta_data ->> 'name'` finds nothing.
create function auth.unwrap_json() returns trigger language plpgsql as $$
declare mended jsonb;
begin
  select jsonb_object_agg(key, (value #>> '{}')::jsonb) into mended from jsonb_each(to_jsonb(new))
    where key = any(tg_argv) and jsonb_typeof(value) = 'string' and value #>> '{}' ~ '^[[{]';
  return jsonb_populate_record(new, coalesce(mended, '{}'));
end $$;
do $$
declare holder record;
begin
  for holder in select table_schema, table_name, string_agg(quote_literal(column_name), ', ') as names
              from information_schema.columns where table_schema in ('auth', 'storage') and data_type in ('json', 'jsonb')
              group by 1, 2 loop
    -- Triggers fire in the order of their names.
    execute format('create trigger "0_unwrap_json" before insert or update on %I.%I for each row execute function auth.unwrap_json(%s)',
                   holder.table_schema, holder.table_name, holder.names);
  end loop;
end $$;

-- The REST API's picture of the schema follows any change to it.
create function extensions.pgrst_watch() returns event_trigger language plpgsql as $$ begin notify pgrst; end $$;
create event trigger pgrst_watch on ddl_command_end execute function extensions.pgrst_watch();
