prepare:
  - CREATE ROLE OWNER_a
  - CREATE ROLE OWNER_b
  - CREATE ROLE OWNER_reader
  - CREATE SCHEMA OWNER_tables
  - CREATE TABLE OWNER_tables.one ()
  - CREATE SCHEMA OWNER_defaults
sequences:
  - resource: postgresql_role
    reads:
      - >-
        SELECT json_build_object('login', rolcanlogin, 'createdb', rolcreatedb, 'inherit', rolinherit, 'limit', rolconnlimit, 'until', rolvaliduntil,
        'password', rolpassword IS NOT NULL, 'settings', (SELECT setconfig FROM pg_db_role_setting WHERE setrole = r.oid),
        'roles', ARRAY(SELECT roleid::regrole::text FROM pg_auth_members WHERE member = r.oid ORDER BY 1))
        FROM pg_authid r WHERE rolname = 'OWNER_role'
    base: {name: OWNER_role}
    set: {login: true, password: first-password, connection_limit: 3, roles: [OWNER_a], search_path: [one, two], statement_timeout: 1000}
    change: {login: true, password: second-password, create_database: true, connection_limit: 5, roles: [OWNER_b], search_path: [two, one], statement_timeout: 2000}
    empty: {login: false, password: "", inherit: false, connection_limit: 0, roles: [], search_path: [], statement_timeout: 0}

  - resource: postgresql_database
    reads:
      - >-
        SELECT json_build_object('owner', datdba::regrole, 'limit', datconnlimit, 'open', datallowconn, 'template', datistemplate)
        FROM pg_database WHERE datname = 'OWNER_data'
    base: {name: OWNER_data}
    set: {owner: OWNER_a, connection_limit: 3}
    change: {owner: OWNER_b, connection_limit: 9, is_template: true}
    empty: {connection_limit: 0, is_template: false, allow_connections: false}

  - resource: postgresql_schema
    reads: ["SELECT json_build_object('owner', nspowner::regrole, 'grants', nspacl) FROM pg_namespace WHERE nspname = 'OWNER_schema'"]
    base: {name: OWNER_schema}
    set: {owner: OWNER_a, policy: [{role: OWNER_reader, usage: true}]}
    change: {owner: OWNER_b, policy: [{role: OWNER_reader, usage: true, create: true}]}
    empty: {owner: OWNER_a, policy: [{role: OWNER_reader, usage: false, create: false}]}

  - resource: postgresql_grant
    reads:
      - >-
        SELECT privilege_type FROM information_schema.table_privileges
        WHERE grantee = 'OWNER_reader' AND table_schema = 'OWNER_tables' ORDER BY 1
    base: {database: postgres, role: OWNER_reader, schema: OWNER_tables, object_type: table, privileges: [SELECT]}
    set: {privileges: [SELECT, INSERT]}
    change: {privileges: [UPDATE, DELETE]}
    empty: {privileges: []}

  - resource: postgresql_default_privileges
    reads: ["SELECT defaclacl FROM pg_default_acl WHERE defaclnamespace = 'OWNER_defaults'::regnamespace"]
    base: {database: postgres, owner: OWNER_a, role: OWNER_reader, schema: OWNER_defaults, object_type: table, privileges: [SELECT]}
    set: {privileges: [SELECT, INSERT]}
    change: {privileges: [UPDATE]}
    empty: {privileges: []}

  - resource: postgresql_function
    reads: ["SELECT pg_get_functiondef(oid) FROM pg_proc WHERE proname = 'OWNER_function'"]
    base: {name: OWNER_function, returns: integer, language: plpgsql, body: "BEGIN RETURN 0; END;"}
    set: {body: "BEGIN RETURN 1; END;", strict: true, volatility: STABLE}
    change: {body: "BEGIN RETURN 2; END;", security_definer: true, volatility: IMMUTABLE, parallel: SAFE}
    empty: {strict: false, security_definer: false}
