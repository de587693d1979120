"""A status call that is repeated, as JDBC does before every row, always tells the present state."""

from support import wire
from support.client import CANCELED, FINISHED, Connection, Operation, SqlError
from support.daemon import DaemonTest

ENDLESS = "SELECT id FROM range(1000000000000000)"
TRANSPORTS = ("sasl", "nosasl", "http")


def status_call(operation, sequence):
    return wire.message("GetOperationStatus", {1: {1: operation.handle}}, sequence)


class RepeatedCalls(DaemonTest):
    def each_session(self):
        for transport in TRANSPORTS:
            with self.daemon.session(transport=transport) as session:
                yield session

    def polled(self, session, sql):
        operation = session.start(sql)
        self.assertEqual([operation.state() for _ in range(5)], [FINISHED] * 5)
        return operation

    def from_elsewhere(self, operation, method):
        with Connection(self.daemon.port) as connection:
            Operation(connection, operation.handle).call(method)

    def test_each_reply_has_its_own_sequence_number(self):
        for session in self.each_session():
            operation, connection = session.start("SELECT 1"), session.connection
            for sequence in 1, 2, 3, 255, 256, 2 ** 31 - 1, -1:
                connection.send(status_call(operation, sequence))
                self.assertEqual((connection.receive()[2], connection.last_sequence),
                                 (FINISHED, sequence))

    def test_a_close_from_another_connection_shows_at_once(self):
        for session in self.each_session():
            operation = self.polled(session, "SELECT 1")
            self.from_elsewhere(operation, "CloseOperation")
            self.assertRaisesRegex(SqlError, "Invalid OperationHandle", operation.state)

    def test_a_cancel_from_another_connection_shows_at_once(self):
        for session in self.each_session():
            operation = self.polled(session, ENDLESS)
            self.from_elsewhere(operation, "CancelOperation")
            self.assertEqual(operation.state(), CANCELED)

    def test_another_handle_gets_its_own_answer(self):
        for session in self.each_session():
            canceled = session.start(ENDLESS)
            canceled.call("CancelOperation")
            self.polled(session, "SELECT 1")
            self.assertEqual(canceled.state(), CANCELED)

    def test_calls_that_come_together_are_each_answered(self):
        with self.daemon.session(transport="nosasl") as session:
            operation, connection = self.polled(session, "SELECT 1"), session.connection
            for first in range(0, 10, 2):
                connection.send(status_call(operation, first) + status_call(operation, first + 1))
                for sequence in first, first + 1:
                    self.assertEqual((connection.receive()[2], connection.last_sequence),
                                     (FINISHED, sequence))
