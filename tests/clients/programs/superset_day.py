"""Superset through its REST API, from listing tables to a chart at each time grain.

Usage: superset_day.py FOLDER SQLALCHEMY_URI SETTINGS_AS_JSON. It prints what it saw as JSON.
"""

import json
import os
import secrets
import sys
from pathlib import Path

ACCOUNT = {"username": "admin", "password": secrets.token_hex()}


def create_application(folder):
    (folder / "superset_config.py").write_text(
        f"SECRET_KEY = {secrets.token_hex()!r}\nWTF_CSRF_ENABLED = RATELIMIT_ENABLED = False\n"
        "DB_POLL_INTERVAL_SECONDS = {'hive': 0.05}\n")
    os.environ.update(SUPERSET_HOME=str(folder),
                      SUPERSET_CONFIG_PATH=str(folder / "superset_config.py"))
    # These read the environment when they are imported.
    from flask_appbuilder import Model
    from superset import db, security_manager
    from superset.app import create_app
    application = create_app()
    with application.app_context():
        Model.metadata.create_all(db.engine)
        application.appbuilder.add_permissions(update_perms=True)
        security_manager.sync_role_definitions()
        security_manager.add_user(first_name="A", last_name="B", email="admin@localhost",
                                  role=security_manager.find_role("Admin"), **ACCOUNT)
        db.session.commit()
    return application


class Superset:
    def __init__(self, folder):
        self.client = create_application(folder).test_client()
        token = self.call("security/login", {**ACCOUNT, "provider": "db"})["access_token"]
        self.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"

    def call(self, path, body=None):
        response = self.client.open("/api/v1/" + path, method="POST" if body else "GET", json=body)
        if response.status_code >= 300:
            raise SystemExit(f"{path} {body}: {response.status_code} {response.text}")
        return response.json

    def chart(self, dataset, column, grain):
        axis = {"sqlExpression": column, "label": column, "timeGrain": grain,
                "columnType": "BASE_AXIS", "expressionType": "SQL"}
        total = {"expressionType": "SIMPLE", "aggregate": "SUM", "label": "total",
                 "column": {"column_name": "kg"}}
        query = {"columns": [axis, "apiary"], "metrics": [total], "row_limit": 1000,
                 "series_columns": ["apiary"], "series_limit": 1, "series_limit_metric": total,
                 "orderby": [[total, False]],
                 "filters": [{"col": column, "op": "TEMPORAL_RANGE",
                              "val": "2020-01-01 : 2030-01-01"}]}
        body = {"datasource": {"id": dataset, "type": "table"}, "queries": [query]}
        return self.call("chart/data", body)["result"][0]["data"]


def main(folder, uri, settings):
    superset = Superset(Path(folder))
    extra = {"engine_params": {"connect_args": {"configuration": json.loads(settings)}}}
    database = superset.call("database/", {"database_name": "skep", "sqlalchemy_uri": uri,
                                           "extra": json.dumps(extra)})["id"]
    place = f"database/{database}"
    dataset = superset.call("dataset/", {"database": database, "schema": "default",
                                         "table_name": "harvests"})["id"]
    grains = [grain for grain, _ in superset.call(f"dataset/{dataset}")["result"]["time_grain_sqla"]
              if grain]
    preview = superset.call(f"{place}/table_metadata/?name=harvests&schema=default")
    print(json.dumps({
        "schemas": superset.call(f"{place}/schemas/")["result"],
        "tables": superset.call(f"{place}/tables/?q=(schema_name:default)")["result"],
        "functions": superset.call(f"{place}/function_names/")["function_names"],
        "columns": superset.call(f"{place}/table_metadata/?name=specimens&schema=default"),
        "partitions": superset.call(f"{place}/table_metadata/extra/?name=harvests&schema=default"),
        "preview": superset.call("sqllab/execute/", {"database_id": database, "schema": "default",
                                                     "sql": preview["selectStar"]})["data"],
        "charts": {grain: superset.chart(dataset, "taken", grain) for grain in grains},
    }))


if __name__ == "__main__":
    main(*sys.argv[1:])
