// A day's work through Hive's JDBC driver, on each URL given. It prints what it saw as JSON.

import com.fasterxml.jackson.databind.ObjectMapper;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

public class JdbcDay {
    static final String ENDLESS = "SELECT max(hash(id)) FROM range(1000000000000000)";

    static List<Map<String, String>> rows(ResultSet result) throws SQLException {
        var rows = new ArrayList<Map<String, String>>();
        try (result) {
            ResultSetMetaData columns = result.getMetaData();
            while (result.next()) {
                var row = new TreeMap<String, String>();
                for (int i = 1; i <= columns.getColumnCount(); i++) {
                    Object value = result.getObject(i);
                    row.put(columns.getColumnLabel(i), value instanceof byte[] bytes
                        ? HexFormat.of().formatHex(bytes) : value == null ? null : value.toString());
                }
                rows.add(row);
            }
        }
        return rows;
    }

    // The second and third text arguments of a search are its schema and its object.
    static Object[] argumentsFor(Method method, String schema) {
        Class<?>[] types = method.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            if (types[i] == int.class)
                arguments[i] = 0;
            else if (types[i] == boolean.class)
                arguments[i] = false;
            else if (types[i] == String.class && i % 3 == 1)
                arguments[i] = schema;
            else if (types[i] == String.class && i % 3 == 2)
                arguments[i] = method.getName().equals("getFunctions") ? "upper" : "specimens";
        }
        return arguments;
    }

    static Map<String, Object> callEveryMethod(Connection connection) throws Exception {
        var answers = new TreeMap<String, Object>();
        for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
            String name = method.getName() + "/" + method.getParameterCount();
            try {
                Object answer = method.invoke(connection.getMetaData(),
                                              argumentsFor(method, connection.getSchema()));
                answers.put(name, answer instanceof ResultSet result ? rows(result)
                                : answer instanceof Connection ? "" : String.valueOf(answer));
            } catch (InvocationTargetException failure) {
                answers.put(name, "failed: " + failure.getCause().getMessage());
            }
        }
        return answers;
    }

    static List<Map<String, String>> withParameters(Connection connection) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(
                 "SELECT id, ? AS said FROM specimens WHERE price = ? AND day = ? AND moment > ?")) {
            query.setString(1, "it's");
            query.setBigDecimal(2, new BigDecimal("1234567.5"));
            query.setDate(3, java.sql.Date.valueOf("2020-02-29"));
            query.setTimestamp(4, java.sql.Timestamp.valueOf("2020-01-02 03:04:05"));
            return rows(query.executeQuery());
        }
    }

    static List<Integer> readTwice(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE,
                                                              ResultSet.CONCUR_READ_ONLY)) {
            statement.setFetchSize(7);
            ResultSet result = statement.executeQuery("SELECT id FROM range(20)");
            while (result.next())
                continue;
            int nRows = result.getRow();
            result.beforeFirst();
            return List.of(nRows, rows(result).size());
        }
    }

    static String failureOf(Statement statement, String sql) {
        try {
            statement.execute(sql);
            return "none";
        } catch (SQLException failure) {
            return failure.getClass().getSimpleName() + " " + failure.getSQLState();
        }
    }

    static Map<String, Object> work(Connection connection) throws Exception {
        var seen = new TreeMap<String, Object>();
        Statement statement = connection.createStatement();
        seen.put("isValid", connection.isValid(10));
        seen.put("metadata", callEveryMethod(connection));
        seen.put("specimens", rows(statement.executeQuery("SELECT * FROM specimens ORDER BY id")));
        String novel = rows(statement.executeQuery("SELECT words FROM novels")).get(0).get("words");
        seen.put("novel", DigestUtils.md5Hex(novel.getBytes(StandardCharsets.UTF_8)));
        seen.put("parameters", withParameters(connection));
        seen.put("readTwice", readTwice(connection));
        seen.put("missing", failureOf(statement, "SELECT * FROM nowhere"));
        statement.setQueryTimeout(1);
        seen.put("endless", failureOf(statement, ENDLESS));
        return seen;
    }

    public static void main(String[] urls) throws Exception {
        var days = new ArrayList<Map<String, Object>>();
        for (String url : urls) {
            try (Connection connection = DriverManager.getConnection(url, "tester", "x")) {
                days.add(work(connection));
            }
        }
        System.out.write(new ObjectMapper().writeValueAsBytes(days));
        System.out.println();
    }
}
