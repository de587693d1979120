// A day's work through npm's hive-driver. It prints what it saw as JSON.
// Usage: hive_driver_day.js PORT HTTP_PORT

const { createHash } = require('crypto');
const hive = require('hive-driver');

const { TCLIService, TCLIService_types: types } = hive.thrift;
const utils = new hive.HiveUtils(types);
const account = { username: 'tester', password: 'x' };

async function rows(started) {
    const operation = await started;
    await utils.waitUntilReady(operation);
    await utils.fetchAll(operation);
    await operation.close();
    return utils.getResult(operation).getValue();
}

async function work(address, connection, authentication) {
    const client = await new hive.HiveClient(TCLIService, types)
        .connect({ host: '127.0.0.1', ...address }, connection, authentication);
    const session = await client.openSession({
        client_protocol: types.TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V10,
    });
    const run = (sql) => rows(session.executeStatement(sql, { runAsync: true }));
    const table = { schemaName: 'default', tableName: 'specimens' };
    const [novel] = await run('SELECT words FROM novels');
    await run('CREATE TABLE notes USING parquet AS SELECT id FROM range(250)');
    const seen = {
        product: (await session.getInfo(types.TGetInfoType.CLI_DBMS_NAME)).getValue(),
        schemas: await rows(session.getSchemas({})),
        tables: await rows(session.getTables(table)),
        columns: await rows(session.getColumns(table)),
        keys: await rows(session.getPrimaryKeys(table)),
        specimens: await run('SELECT * FROM specimens ORDER BY id'),
        novel: createHash('md5').update(novel.words).digest('hex'),
        notes: await run('SELECT id FROM notes ORDER BY id'),
        missing: await run('SELECT * FROM nowhere').catch((failure) => JSON.stringify(failure)),
    };
    await run('DROP TABLE notes');
    await session.close();
    client.close();
    return seen;
}

async function main(port, httpPort) {
    const { auth, connections } = hive;
    console.log(JSON.stringify([
        await work({ port }, new connections.TcpConnection(),
                   new auth.PlainTcpAuthentication(account)),
        await work({ port }, new connections.TcpConnection(), new auth.NoSaslAuthentication()),
        await work({ port: httpPort, options: { path: '/cliservice' } },
                   new connections.HttpConnection(), new auth.PlainHttpAuthentication(account)),
    ]));
}

main(...process.argv.slice(2).map(Number));
