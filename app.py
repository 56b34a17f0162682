"""PrepLab's entry point: `streamlit run app.py`."""

import streamlit as st

from components import server, shell


def main() -> None:
    shell.run_page()


server.look_up_no_address()
app = st.App(
    main,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=shell.show_bug,
)
