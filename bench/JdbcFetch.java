// Runs each line of standard input on the URL, reads every value, and prints the number of rows.

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Scanner;

public class JdbcFetch {
    static int fetch(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            ResultSet result = statement.executeQuery(sql);
            int nColumns = result.getMetaData().getColumnCount();
            int nRows = 0;
            for (; result.next(); nRows++) {
                for (int i = 1; i <= nColumns; i++)
                    result.getObject(i);
            }
            return nRows;
        }
    }

    public static void main(String[] arguments) throws SQLException {
        try (Connection connection = DriverManager.getConnection(arguments[0], "tester", "x")) {
            for (Scanner input = new Scanner(System.in); input.hasNextLine();)
                System.out.println(fetch(connection, input.nextLine()));
        }
    }
}
