<?xml version="1.0" encoding="UTF-8"?>
<!--
  Every setting that Skep acts on, with its default. To change one, move it out of its
  comment. A value may hold ${env:NAME}. Any other key is stored and has no effect, unless
  it begins with "skep." or would change answers in Spark: then it is refused.

  skepd prints this file, given the option print-config, from its declarations.
-->
<configuration>

  <!-- ===== Read when the server starts ===== -->

  <!--
    The access key for S3. If empty, AWS_ACCESS_KEY_ID, or else the one in AWS's credentials file.
  <property>
    <name>fs.s3a.access.key</name>
    <value></value>
  </property>
  -->

  <!--
    If it names AnonymousAWSCredentialsProvider, requests are not signed when no keys are found.
    Other providers change nothing.
  <property>
    <name>fs.s3a.aws.credentials.provider</name>
    <value></value>
  </property>
  -->

  <!--
    How long connecting to the store may take.
  <property>
    <name>fs.s3a.connection.establish.timeout</name>
    <value>5s</value>
  </property>
  -->

  <!--
    The most requests under way at once, to all buckets together.
  <property>
    <name>fs.s3a.connection.maximum</name>
    <value>96</value>
  </property>
  -->

  <!--
    Whether an endpoint without http:// or https:// is reached over TLS.
  <property>
    <name>fs.s3a.connection.ssl.enabled</name>
    <value>true</value>
  </property>
  -->

  <!--
    How long a request may make no progress, and how long after its first failure it is still
    repeated.
  <property>
    <name>fs.s3a.connection.timeout</name>
    <value>15s</value>
  </property>
  -->

  <!--
    How the store encrypts new objects; if empty, as the bucket says. One of: , AES256, SSE-KMS,
    DSSE-KMS.
  <property>
    <name>fs.s3a.encryption.algorithm</name>
    <value></value>
  </property>
  -->

  <!--
    The KMS key's id or ARN, for SSE-KMS and DSSE-KMS.
  <property>
    <name>fs.s3a.encryption.key</name>
    <value></value>
  </property>
  -->

  <!--
    The URL or host of a store other than AWS. If empty, AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL.
    Each fs.s3a.KEY can be set for one bucket, as fs.s3a.bucket.NAME.KEY.
  <property>
    <name>fs.s3a.endpoint</name>
    <value></value>
  </property>
  -->

  <!--
    The region that requests are signed for, until the store names another. If empty, AWS_REGION,
    AWS_DEFAULT_REGION or us-east-1.
  <property>
    <name>fs.s3a.endpoint.region</name>
    <value></value>
  </property>
  -->

  <!--
    A larger file is uploaded in parts of this size. Each open file holds up to four.
  <property>
    <name>fs.s3a.multipart.size</name>
    <value>8MB</value>
  </property>
  -->

  <!--
    Whether the bucket goes into the URL's path, and not into its host name. It always does if the
    endpoint is an IP address or localhost.
  <property>
    <name>fs.s3a.path.style.access</name>
    <value>false</value>
  </property>
  -->

  <!--
    The first pause before that. Each is up to twice the last, and at most 2 s.
  <property>
    <name>fs.s3a.retry.interval</name>
    <value>40ms</value>
  </property>
  -->

  <!--
    How often a request is repeated after a lost connection or an error of the store.
  <property>
    <name>fs.s3a.retry.limit</name>
    <value>7</value>
  </property>
  -->

  <!--
    The first pause when the store asks to slow down.
  <property>
    <name>fs.s3a.retry.throttle.interval</name>
    <value>100ms</value>
  </property>
  -->

  <!--
    How often a request is repeated when the store asks to slow down.
  <property>
    <name>fs.s3a.retry.throttle.limit</name>
    <value>20</value>
  </property>
  -->

  <!--
    The secret that goes with fs.s3a.access.key.
  <property>
    <name>fs.s3a.secret.key</name>
    <value></value>
  </property>
  -->

  <!--
    The token that goes with a temporary fs.s3a.access.key.
  <property>
    <name>fs.s3a.session.token</name>
    <value></value>
  </property>
  -->

  <!--
    How long to wait for an answer of the metastore.
  <property>
    <name>hive.metastore.client.socket.timeout</name>
    <value>60s</value>
  </property>
  -->

  <!--
    The metastore's Kerberos principal. _HOST stands for the host in its URI.
  <property>
    <name>hive.metastore.kerberos.principal</name>
    <value>hive/_HOST</value>
  </property>
  -->

  <!--
    Whether to sign in to the metastore with Kerberos: as
    hive.server2.authentication.kerberos.principal, or else with the ticket from kinit.
  <property>
    <name>hive.metastore.sasl.enabled</name>
    <value>false</value>
  </property>
  -->

  <!--
    The servers of a Hive Metastore, as thrift://host:port with commas between them. If empty, the
    catalog is the data directory's own.
  <property>
    <name>hive.metastore.uris</name>
    <value></value>
  </property>
  -->

  <!--
    Whether to reach the metastore through TLS. The system must trust its certificate.
  <property>
    <name>hive.metastore.use.SSL</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether statements need privileges even though nobody signs in. Where users sign in, they always
    do.
  <property>
    <name>hive.security.authorization.enabled</name>
    <value>false</value>
  </property>
  -->

  <!--
    The most statements that are planned, and commands that are run, at once. The others wait. A
    query gives up its thread once it is planned.
  <property>
    <name>hive.server2.async.exec.threads</name>
    <value>100</value>
  </property>
  -->

  <!--
    How users sign in. Under NONE and NOSASL the server takes clients with and without SASL PLAIN,
    checks no password, and admits callers by their Unix account. One of: NONE, NOSASL, FILE, PAM,
    LDAP, KERBEROS.
  <property>
    <name>hive.server2.authentication</name>
    <value>NONE</value>
  </property>
  -->

  <!--
    The keytab file with that principal's keys.
  <property>
    <name>hive.server2.authentication.kerberos.keytab</name>
    <value></value>
  </property>
  -->

  <!--
    The server's Kerberos principal, such as hive/_HOST@EXAMPLE.COM. _HOST stands for this machine's
    full name.
  <property>
    <name>hive.server2.authentication.kerberos.principal</name>
    <value></value>
  </property>
  -->

  <!--
    The entry under which users and groups are sought.
  <property>
    <name>hive.server2.authentication.ldap.baseDN</name>
    <value></value>
  </property>
  -->

  <!--
    The entry as which the server searches.
  <property>
    <name>hive.server2.authentication.ldap.binddn</name>
    <value></value>
  </property>
  -->

  <!--
    That entry's password. SIGHUP reloads it.
  <property>
    <name>hive.server2.authentication.ldap.bindpw</name>
    <value></value>
  </property>
  -->

  <!--
    The object class of a group.
  <property>
    <name>hive.server2.authentication.ldap.groupClassKey</name>
    <value>groupOfNames</value>
  </property>
  -->

  <!--
    The DNs to try for such a group, with %s for its name and colons between.
  <property>
    <name>hive.server2.authentication.ldap.groupDNPattern</name>
    <value></value>
  </property>
  -->

  <!--
    If set, only members of these groups may sign in; with commas between.
  <property>
    <name>hive.server2.authentication.ldap.groupFilter</name>
    <value></value>
  </property>
  -->

  <!--
    The attribute of a group that holds its members' DNs or names.
  <property>
    <name>hive.server2.authentication.ldap.groupMembershipKey</name>
    <value>member</value>
  </property>
  -->

  <!--
    The attribute that holds a user's name.
  <property>
    <name>hive.server2.authentication.ldap.guidKey</name>
    <value>uid</value>
  </property>
  -->

  <!--
    For sign-in by LDAP, the servers to try in turn, with spaces between.
  <property>
    <name>hive.server2.authentication.ldap.url</name>
    <value></value>
  </property>
  -->

  <!--
    The DNs to try for a user, with %s for the name and colons between.
  <property>
    <name>hive.server2.authentication.ldap.userDNPattern</name>
    <value></value>
  </property>
  -->

  <!--
    If set, only these users may sign in; with commas between.
  <property>
    <name>hive.server2.authentication.ldap.userFilter</name>
    <value></value>
  </property>
  -->

  <!--
    The filter that finds a user's entry, with {0} for the name.
  <property>
    <name>hive.server2.authentication.ldap.userSearchFilter</name>
    <value></value>
  </property>
  -->

  <!--
    For sign-in by PAM, the services that must all accept the user, with commas between.
  <property>
    <name>hive.server2.authentication.pam.services</name>
    <value></value>
  </property>
  -->

  <!--
    The keytab file with that principal's keys.
  <property>
    <name>hive.server2.authentication.spnego.keytab</name>
    <value></value>
  </property>
  -->

  <!--
    A second principal that HTTP clients may have a ticket for. Browsers and curl ask for
    HTTP/_HOST@EXAMPLE.COM.
  <property>
    <name>hive.server2.authentication.spnego.principal</name>
    <value></value>
  </property>
  -->

  <!--
    Whether a session ends, and its statements stop, when the binary connection that opened it does.
  <property>
    <name>hive.server2.close.session.on.disconnect</name>
    <value>true</value>
  </property>
  -->

  <!--
    A file of statements that each new session runs first, or a folder with one called .hiverc. By
    default it is the .hiverc beside hive-site.xml, if there is one. SIGHUP reloads it.
  <property>
    <name>hive.server2.global.init.file.location</name>
    <value></value>
  </property>
  -->

  <!--
    An operation that has ended and is not asked about for this long is closed. With 0 or less, none
    is. SIGHUP reloads it.
  <property>
    <name>hive.server2.idle.operation.timeout</name>
    <value>5d</value>
  </property>
  -->

  <!--
    A session that has no operations and is not used for this long is closed. With 0 or less, none
    is. SIGHUP reloads it.
  <property>
    <name>hive.server2.idle.session.timeout</name>
    <value>7d</value>
  </property>
  -->

  <!--
    The password of that file or of the key, if there is one. SIGHUP reloads it.
  <property>
    <name>hive.server2.keystore.password</name>
    <value></value>
  </property>
  -->

  <!--
    A PEM or PKCS#12 file with the server's certificate, its chain and its key.
  <property>
    <name>hive.server2.keystore.path</name>
    <value></value>
  </property>
  -->

  <!--
    The most sessions that may be open from one address; 0 for no limit. SIGHUP reloads it.
  <property>
    <name>hive.server2.limit.connections.per.ipaddress</name>
    <value>0</value>
  </property>
  -->

  <!--
    The most sessions that one user may have open; 0 for no limit. SIGHUP reloads it.
  <property>
    <name>hive.server2.limit.connections.per.user</name>
    <value>25000</value>
  </property>
  -->

  <!--
    The most sessions that one user may have open from one address; 0 for no limit. SIGHUP reloads
    it.
  <property>
    <name>hive.server2.limit.connections.per.user.ipaddress</name>
    <value>0</value>
  </property>
  -->

  <!--
    Whether the daemon registers in ZooKeeper, where clients with serviceDiscoveryMode=zooKeeper
    find it.
  <property>
    <name>hive.server2.support.dynamic.service.discovery</name>
    <value>false</value>
  </property>
  -->

  <!--
    The address to listen on; empty for 127.0.0.1 and ::1. One that other machines can reach needs
    sign-in and TLS, or a setting that does without.
  <property>
    <name>hive.server2.thrift.bind.host</name>
    <value></value>
  </property>
  -->

  <!--
    Whether an HTTP client that has signed in gets a cookie to send in place of its password or
    ticket.
  <property>
    <name>hive.server2.thrift.http.cookie.auth.enabled</name>
    <value>true</value>
  </property>
  -->

  <!--
    How long that cookie is good for.
  <property>
    <name>hive.server2.thrift.http.cookie.max.age</name>
    <value>86400s</value>
  </property>
  -->

  <!--
    An HTTP connection that is idle for this long, or takes this long over a response, is closed.
    Its sessions stay open. SIGHUP reloads it.
  <property>
    <name>hive.server2.thrift.http.max.idle.time</name>
    <value>1800s</value>
  </property>
  -->

  <!--
    The path that HTTP clients post to.
  <property>
    <name>hive.server2.thrift.http.path</name>
    <value>cliservice</value>
  </property>
  -->

  <!--
    The port of the HTTP transport. The option http-port sets it too.
  <property>
    <name>hive.server2.thrift.http.port</name>
    <value>10001</value>
  </property>
  -->

  <!--
    How long a new connection may take to sign in. SIGHUP reloads it.
  <property>
    <name>hive.server2.thrift.login.timeout</name>
    <value>20s</value>
  </property>
  -->

  <!--
    The largest request, and so the longest statement.
  <property>
    <name>hive.server2.thrift.max.message.size</name>
    <value>100MB</value>
  </property>
  -->

  <!--
    The port of the binary transport. The option port sets it too.
  <property>
    <name>hive.server2.thrift.port</name>
    <value>10000</value>
  </property>
  -->

  <!--
    What Kerberos does for a binary connection: auth only signs the user in, auth-int also signs
    every message, and auth-conf also encrypts it. One of: auth, auth-int, auth-conf.
  <property>
    <name>hive.server2.thrift.sasl.qop</name>
    <value>auth</value>
  </property>
  -->

  <!--
    Which ports the server opens. https is http with TLS. The option http-port makes binary or http
    into all. One of: binary, http, https, all.
  <property>
    <name>hive.server2.transport.mode</name>
    <value>binary</value>
  </property>
  -->

  <!--
    Whether the ports speak TLS, and nothing else.
  <property>
    <name>hive.server2.use.SSL</name>
    <value>false</value>
  </property>
  -->

  <!--
    The address of the web page's port. If empty, it listens on 127.0.0.1 and ::1.
  <property>
    <name>hive.server2.webui.host</name>
    <value></value>
  </property>
  -->

  <!--
    The port of the web page, /health and /metrics; Hive's is 10002. With 0 or less, none is opened.
    It has the same sign-in and TLS as the other ports.
  <property>
    <name>hive.server2.webui.port</name>
    <value>0</value>
  </property>
  -->

  <!--
    The node in ZooKeeper under which the daemon registers.
  <property>
    <name>hive.server2.zookeeper.namespace</name>
    <value>hiveserver2</value>
  </property>
  -->

  <!--
    Versions that are refused, with commas between. Those before TLSv1.2 always are.
  <property>
    <name>hive.ssl.protocol.blacklist</name>
    <value>SSLv2,SSLv3</value>
  </property>
  -->

  <!--
    The users who may do everything, with commas between. Where privileges are not checked,
    everybody may. SIGHUP reloads it.
  <property>
    <name>hive.users.in.admin.role</name>
    <value></value>
  </property>
  -->

  <!--
    The port of those ZooKeeper servers that are named without one.
  <property>
    <name>hive.zookeeper.client.port</name>
    <value>2181</value>
  </property>
  -->

  <!--
    ZooKeeper's servers, as host or host:port with commas between them.
  <property>
    <name>hive.zookeeper.quorum</name>
    <value></value>
  </property>
  -->

  <!--
    How long ZooKeeper goes on listing a daemon that has died, within its own bounds.
  <property>
    <name>hive.zookeeper.session.timeout</name>
    <value>30s</value>
  </property>
  -->

  <!--
    Whether passwords may travel between machines without TLS: from clients, and to the LDAP server.
  <property>
    <name>skep.allow.cleartext</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether, where nobody signs in, anybody who reaches a port may read and change everything. It
    turns off the check of the caller's Unix account, and is needed to listen beyond loopback
    without sign-in.
  <property>
    <name>skep.allow.unauthenticated</name>
    <value>false</value>
  </property>
  -->

  <!--
    Where a line of JSON is appended for each session, statement and failed sign-in. A relative path
    lies in the data directory. If empty, no audit log is kept.
  <property>
    <name>skep.audit.file</name>
    <value></value>
  </property>
  -->

  <!--
    How long a right password is taken over HTTP without another check. Some clients send theirs
    with every call.
  <property>
    <name>skep.authentication.cacheTime</name>
    <value>60s</value>
  </property>
  -->

  <!--
    How long a failed sign-in waits for its refusal, and holds back the next for that user from that
    address. SIGHUP reloads it.
  <property>
    <name>skep.authentication.failureDelay</name>
    <value>1s</value>
  </property>
  -->

  <!--
    For sign-in by FILE, the file of password hashes that skep-passwd keeps.
  <property>
    <name>skep.authentication.file</name>
    <value></value>
  </property>
  -->

  <!--
    A PEM file of the authorities that vouch for the LDAP server; empty for those of ldap.conf.
  <property>
    <name>skep.authentication.ldap.caPath</name>
    <value></value>
  </property>
  -->

  <!--
    Whether an ldap:// connection must change to TLS before a password is sent.
  <property>
    <name>skep.authentication.ldap.startTls</name>
    <value>false</value>
  </property>
  -->

  <!--
    The folder that holds those services' files.
  <property>
    <name>skep.authentication.pam.directory</name>
    <value>/etc/pam.d</value>
  </property>
  -->

  <!--
    Who may open a session in another's name, as in hue:alice,bob;superset:* where * is anybody.
    SIGHUP reloads it.
  <property>
    <name>skep.authentication.proxyUsers</name>
    <value></value>
  </property>
  -->

  <!--
    How much of skep.memory.limit the column cache may hold while no statement needs it.
  <property>
    <name>skep.cache.percent</name>
    <value>50</value>
  </property>
  -->

  <!--
    Whether the account that skep.cluster.url signs in with acts for the session's user. If not,
    current_user() on the cluster is that account.
  <property>
    <name>skep.cluster.proxyUser</name>
    <value>true</value>
  </property>
  -->

  <!--
    How long the cluster may take to answer one call. A statement may run for longer.
  <property>
    <name>skep.cluster.timeout</name>
    <value>60s</value>
  </property>
  -->

  <!--
    The JDBC URL of a Spark Thrift Server on the same metastore, such as jdbc:hive2://spark:10000.
    skep.execution.target says which statements go there.
  <property>
    <name>skep.cluster.url</name>
    <value></value>
  </property>
  -->

  <!--
    The most memory that statements and the column cache may hold together. 0 means 70% of the
    machine's memory, or of the control group's if that is less.
  <property>
    <name>skep.memory.limit</name>
    <value>0</value>
  </property>
  -->

  <!--
    How long this daemon's locks in the metastore last once it has died or lost touch.
  <property>
    <name>skep.metastore.lockLease</name>
    <value>30s</value>
  </property>
  -->

  <!--
    How long a statement waits to list or to commit while a table is locked in the metastore, as it
    is all through a write of Hive's.
  <property>
    <name>skep.metastore.lockWait</name>
    <value>10m</value>
  </property>
  -->

  <!--
    Which statements take the metastore's locks. With writes, a query may see part of another
    daemon's commit. none is safe only if no other daemon uses the metastore. One of: all, writes,
    none.
  <property>
    <name>skep.metastore.locks</name>
    <value>all</value>
  </property>
  -->

  <!--
    How many statements that have ended stay in system.queries and on the web page, as far as 32 MB
    hold them.
  <property>
    <name>skep.queryLog.size</name>
    <value>1000</value>
  </property>
  -->

  <!--
    How much of a result is kept in memory. A query pauses when it is this far ahead of its client,
    and a client can scroll back about this far.
  <property>
    <name>skep.result.bufferSize</name>
    <value>32MB</value>
  </property>
  -->

  <!--
    When no fetch comes for this long, the query runs on to its end and its rows wait in a file in
    the data directory, so that it holds no memory.
  <property>
    <name>skep.result.spoolAfter</name>
    <value>30s</value>
  </property>
  -->

  <!--
    The largest file for a result that nobody fetches. Past it, the query fails.
  <property>
    <name>skep.result.spoolLimit</name>
    <value>8GB</value>
  </property>
  -->

  <!--
    When an HTTP session's client makes no call for this long, it counts as gone, and its running
    statements are stopped. With 0, they run on. SIGHUP reloads it.
  <property>
    <name>skep.server.clientTimeout</name>
    <value>900s</value>
  </property>
  -->

  <!--
    How long after SIGTERM running statements may go on, and their results be fetched. Then they are
    canceled. SIGHUP reloads it.
  <property>
    <name>skep.server.drainTimeout</name>
    <value>30s</value>
  </property>
  -->

  <!--
    How many threads serve each port's connections; 0 for one to every four cores.
  <property>
    <name>skep.server.eventLoops</name>
    <value>0</value>
  </property>
  -->

  <!--
    An idle binary connection is closed when its client's machine has answered no TCP probe for this
    long. SIGHUP reloads it.
  <property>
    <name>skep.server.keepAliveTime</name>
    <value>150s</value>
  </property>
  -->

  <!--
    The most connections that may be open at once, on all ports; 0 for no limit. They never get more
    than half of the process's descriptors. SIGHUP reloads it.
  <property>
    <name>skep.server.maxConnections</name>
    <value>50000</value>
  </property>
  -->

  <!--
    The most that one user may have. SIGHUP reloads it.
  <property>
    <name>skep.server.maxConnectionsPerUser</name>
    <value>10000</value>
  </property>
  -->

  <!--
    The most operations that a session may leave open. SIGHUP reloads it.
  <property>
    <name>skep.server.maxOperationsPerSession</name>
    <value>10000</value>
  </property>
  -->

  <!--
    The most that all of a user's sessions may leave open; 0 for no limit. SIGHUP reloads it.
  <property>
    <name>skep.server.maxOperationsPerUser</name>
    <value>100000</value>
  </property>
  -->

  <!--
    The most sessions that may be open at once. SIGHUP reloads it.
  <property>
    <name>skep.server.maxSessions</name>
    <value>100000</value>
  </property>
  -->

  <!--
    How long a request may take to arrive, once it has begun. SIGHUP reloads it.
  <property>
    <name>skep.server.requestTimeout</name>
    <value>300s</value>
  </property>
  -->

  <!--
    Where queries keep what does not fit in memory; the data directory if empty. The files have no
    names, so its file system must allow that (O_TMPFILE).
  <property>
    <name>skep.spill.directory</name>
    <value></value>
  </property>
  -->

  <!--
    The most disk that all queries' spill files may take together.
  <property>
    <name>skep.spill.limit</name>
    <value>100GB</value>
  </property>
  -->

  <!--
    If set, a client must also show a certificate from an authority in this PEM file.
  <property>
    <name>skep.tls.clientCaPath</name>
    <value></value>
  </property>
  -->

  <!--
    The file of the server's key, if it is kept apart from the certificate.
  <property>
    <name>skep.tls.keyPath</name>
    <value></value>
  </property>
  -->

  <!--
    A folder whose shared objects (*.so) add native functions at start-up. They run inside the
    daemon, so SQL must not be allowed to write there.
  <property>
    <name>skep.udf.directory</name>
    <value></value>
  </property>
  -->

  <!--
    The version of Hive that the server reports. Drivers choose their statements by it.
  <property>
    <name>spark.sql.hive.version</name>
    <value>2.3.10</value>
  </property>
  -->

  <!--
    The folder for new databases and managed tables. If empty, the one that
    hive.metastore.warehouse.dir names, or else that of the metastore's default database, or
    `warehouse` in the data directory.
  <property>
    <name>spark.sql.warehouse.dir</name>
    <value></value>
  </property>
  -->

  <!-- ===== Defaults that a session can change with SET ===== -->

  <!--
    The format of a Hive table that is created without STORED AS.
  <property>
    <name>hive.default.fileformat</name>
    <value>textfile</value>
  </property>
  -->

  <!--
    How long a statement may run; 0 for no limit. Of the server's limit, the session's and the
    client's, the shortest holds.
  <property>
    <name>hive.query.timeout.seconds</name>
    <value>0s</value>
  </property>
  -->

  <!--
    Whether each statement keeps a few lines of log for its client, which beeline shows.
  <property>
    <name>hive.server2.logging.operation.enabled</name>
    <value>true</value>
  </property>
  -->

  <!--
    How long GetOperationStatus waits for a statement to end. More than 500ms counts as 500ms, since
    JDBC cannot cancel meanwhile.
  <property>
    <name>hive.server2.long.polling.timeout</name>
    <value>500ms</value>
  </property>
  -->

  <!--
    How many rows JDBC fetches at a time, unless its URL or the program says otherwise.
  <property>
    <name>hive.server2.thrift.resultset.default.fetch.size</name>
    <value>1000</value>
  </property>
  -->

  <!--
    Hive's name for spark.sql.variable.substitute. Either one turns substitution off.
  <property>
    <name>hive.variable.substitute</name>
    <value>true</value>
  </property>
  -->

  <!--
    Whether scans use and fill the column cache. Footers and statistics are kept anyway.
  <property>
    <name>skep.cache.enabled</name>
    <value>true</value>
  </property>
  -->

  <!--
    Under skep.execution.target=auto, the most that a query may scan here: the size of its
    partitions' files, times the share of their columns that it reads.
  <property>
    <name>skep.cluster.threshold</name>
    <value>100GB</value>
  </property>
  -->

  <!--
    Whether operators take shortcuts that suit the data. Answers are the same without them, which
    the tests check.
  <property>
    <name>skep.execution.fastPaths</name>
    <value>true</value>
  </property>
  -->

  <!--
    Where statements run. Under auto, a read goes to skep.cluster.url if it scans more than
    skep.cluster.threshold or needs what Skep lacks, and a write never does. One of: local, auto,
    cluster.
  <property>
    <name>skep.execution.target</name>
    <value>local</value>
  </property>
  -->

  <!--
    How many ways a query is split, to run side by side; 0 is one for each core. The daemon's own
    value also sets the number of threads that all queries share.
  <property>
    <name>skep.execution.threads</name>
    <value>0</value>
  </property>
  -->

  <!--
    Whether the optimizer runs the rules that only make a query faster. Answers are the same without
    them, which the tests check.
  <property>
    <name>skep.optimizer.enabled</name>
    <value>true</value>
  </property>
  -->

  <!--
    How much memory one join, aggregation, sort, window or CTE may take before it spills to disk. 0
    lets it take a little under half of what is left of skep.memory.limit.
  <property>
    <name>skep.spill.threshold</name>
    <value>0</value>
  </property>
  -->

  <!--
    Whether SHOW, DESCRIBE, SET and nested values look as in Spark (sql) or Hive (hiveql). One of:
    sql, hiveql. In the hiveql dialect the default is hiveql.
  <property>
    <name>skep.sql.layouts</name>
    <value>sql</value>
  </property>
  -->

  <!--
    The size at which a write goes on in a new file. OPTIMIZE merges files of less than half this
    size.
  <property>
    <name>skep.write.targetFileSize</name>
    <value>512MB</value>
  </property>
  -->

  <!--
    How often a batch of the analyzer may run over a plan that keeps changing.
  <property>
    <name>spark.sql.analyzer.maxIterations</name>
    <value>100</value>
  </property>
  -->

  <!--
    Whether, in ANSI mode, "text" is a name and not a string.
  <property>
    <name>spark.sql.ansi.doubleQuotedIdentifiers</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether overflow, division by zero and bad casts are errors. Otherwise they wrap around or give
    NULL. In the hiveql dialect the default is false.
  <property>
    <name>spark.sql.ansi.enabled</name>
    <value>true</value>
  </property>
  -->

  <!--
    Whether, in ANSI mode, the standard's reserved words need quotes to be names.
  <property>
    <name>spark.sql.ansi.enforceReservedKeywords</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether letter case tells names of columns and fields apart.
  <property>
    <name>spark.sql.caseSensitive</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether base64 breaks its result into lines of 76 characters.
  <property>
    <name>spark.sql.chunkBase64String.enabled</name>
    <value>true</value>
  </property>
  -->

  <!--
    How many rounds a recursive CTE without MAX RECURSION LEVEL may take; -1 for any number.
  <property>
    <name>spark.sql.cteRecursionLevelLimit</name>
    <value>100</value>
  </property>
  -->

  <!--
    The most rows that a recursive CTE may give; -1 for any number.
  <property>
    <name>spark.sql.cteRecursionRowLimit</name>
    <value>1000000</value>
  </property>
  -->

  <!--
    Whether a decimal result that would need more than 38 digits gives up some of its fraction.
    Otherwise it gives up integer digits, and may overflow.
  <property>
    <name>spark.sql.decimalOperations.allowPrecisionLoss</name>
    <value>true</value>
  </property>
  -->

  <!--
    Whose habits give other settings their defaults: Spark's (sql) or Hive's (hiveql). One of: sql,
    hiveql.
  <property>
    <name>spark.sql.dialect</name>
    <value>sql</value>
  </property>
  -->

  <!--
    Whether concat gives a STRING even when all its arguments are BINARY.
  <property>
    <name>spark.sql.function.concatBinaryAsString</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether elt gives a STRING even when all its inputs are BINARY.
  <property>
    <name>spark.sql.function.eltOutputAsString</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether GROUP BY can name an alias of the select list.
  <property>
    <name>spark.sql.groupByAliases</name>
    <value>true</value>
  </property>
  -->

  <!--
    Whether a number in GROUP BY is a position in the select list.
  <property>
    <name>spark.sql.groupByOrdinal</name>
    <value>true</value>
  </property>
  -->

  <!--
    Whether array_sort takes a NULL from its comparator for 0. No other value is supported.
  <property>
    <name>spark.sql.legacy.allowNullComparisonResultInArraySort</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether 'a''b' is ab and not a'b.
  <property>
    <name>spark.sql.legacy.consecutiveStringLiterals.enabled</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether array() and map() hold strings, and not the type of NULL. No other value is supported.
  <property>
    <name>spark.sql.legacy.createEmptyCollectionUsingStringType</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether a table that is created without USING is a Hive table. In the hiveql dialect the default
    is true.
  <property>
    <name>spark.sql.legacy.createHiveTableByDefault</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether exists gives NULL when its predicate is never true but sometimes NULL. No other value is
    supported.
  <property>
    <name>spark.sql.legacy.followThreeValuedLogicInArrayExists</name>
    <value>true</value>
  </property>
  -->

  <!--
    Whether interval literals have the one calendar type of Spark 3.1, which can mix months and
    days.
  <property>
    <name>spark.sql.legacy.interval.enabled</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether array_insert at -1 inserts before the last element, and not after it. No other value is
    supported.
  <property>
    <name>spark.sql.legacy.negativeIndexInArrayInsert</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether INTERSECT binds no tighter than UNION and EXCEPT.
  <property>
    <name>spark.sql.legacy.setopsPrecedence.enabled</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether size(NULL) is -1 when ANSI mode is off. Otherwise it is NULL.
  <property>
    <name>spark.sql.legacy.sizeOfNull</name>
    <value>true</value>
  </property>
  -->

  <!--
    Whether date patterns are strict (CORRECTED) or Java's old ones (LEGACY), which know weeks and
    skip trailing text. EXCEPTION fails on text that only LEGACY reads. One of: CORRECTED, LEGACY,
    EXCEPTION. In the hiveql dialect the default is LEGACY.
  <property>
    <name>spark.sql.legacy.timeParserPolicy</name>
    <value>CORRECTED</value>
  </property>
  -->

  <!--
    Whether making a map with a repeated key fails, or keeps the last value. One of: EXCEPTION,
    LAST_WIN.
  <property>
    <name>spark.sql.mapKeyDedupPolicy</name>
    <value>EXCEPTION</value>
  </property>
  -->

  <!--
    The codec of ORC files for which no option names one: none, snappy, zlib, zstd, lz4 or brotli.
  <property>
    <name>spark.sql.orc.compression.codec</name>
    <value>zstd</value>
  </property>
  -->

  <!--
    Whether a number in ORDER BY is a position in the select list.
  <property>
    <name>spark.sql.orderByOrdinal</name>
    <value>true</value>
  </property>
  -->

  <!--
    The codec of Parquet files for which no option names one: none, snappy, gzip, zstd, lz4, lz4_raw
    or brotli.
  <property>
    <name>spark.sql.parquet.compression.codec</name>
    <value>snappy</value>
  </property>
  -->

  <!--
    The calendar of Parquet files that do not state theirs. To choose another, give the table the
    option datetimeRebaseMode. No other value is supported.
  <property>
    <name>spark.sql.parquet.datetimeRebaseModeInRead</name>
    <value>CORRECTED</value>
  </property>
  -->

  <!--
    The same for INT96 timestamps, whose option is int96RebaseMode. No other value is supported.
  <property>
    <name>spark.sql.parquet.int96RebaseModeInRead</name>
    <value>CORRECTED</value>
  </property>
  -->

  <!--
    Whether a backslash in a string literal stands for itself.
  <property>
    <name>spark.sql.parser.escapedStringLiterals</name>
    <value>false</value>
  </property>
  -->

  <!--
    Whether a name in backticks in a select list is a regular expression that picks columns.
  <property>
    <name>spark.sql.parser.quotedRegexColumnNames</name>
    <value>false</value>
  </property>
  -->

  <!--
    Check the plan after every rule that changes it, and name the rule that breaks it.
  <property>
    <name>spark.sql.planChangeValidation</name>
    <value>false</value>
  </property>
  -->

  <!--
    The time zone in which timestamps are read and shown: a region such as Europe/Paris, or an
    offset such as +08:00.
  <property>
    <name>spark.sql.session.timeZone</name>
    <value>UTC</value>
  </property>
  -->

  <!--
    The format of a table that is created without USING, STORED AS or ROW FORMAT.
  <property>
    <name>spark.sql.sources.default</name>
    <value>parquet</value>
  </property>
  -->

  <!--
    Whether INSERT OVERWRITE replaces all the partitions that its PARTITION clause matches (STATIC),
    or only those that get rows (DYNAMIC). Hive tables always do the latter. One of: STATIC,
    DYNAMIC.
  <property>
    <name>spark.sql.sources.partitionOverwriteMode</name>
    <value>STATIC</value>
  </property>
  -->

  <!--
    Which values INSERT converts to a column's type: reasonable ones, failing on overflow (ANSI);
    all that CAST can (LEGACY); or only those that lose nothing (STRICT). One of: ANSI, LEGACY,
    STRICT. In the hiveql dialect the default is LEGACY.
  <property>
    <name>spark.sql.storeAssignmentPolicy</name>
    <value>ANSI</value>
  </property>
  -->

  <!--
    Spark's name for hive.query.timeout.seconds. The shorter of the two holds.
  <property>
    <name>spark.sql.thriftServer.queryTimeout</name>
    <value>0s</value>
  </property>
  -->

  <!--
    Whether TIMESTAMP means an instant (TIMESTAMP_LTZ) or a wall-clock time (TIMESTAMP_NTZ), in
    types, literals and functions such as to_timestamp. One of: TIMESTAMP_LTZ, TIMESTAMP_NTZ.
  <property>
    <name>spark.sql.timestampType</name>
    <value>TIMESTAMP_LTZ</value>
  </property>
  -->

  <!--
    Whether ${name} in a statement is replaced by the variable or setting of that name.
  <property>
    <name>spark.sql.variable.substitute</name>
    <value>true</value>
  </property>
  -->

</configuration>
