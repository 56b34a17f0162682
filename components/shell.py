"""The frame round every page."""

from pathlib import Path

import streamlit as st

from components import background, navigation, state, uploads, views
from preplab.engine.run import START

HERE = Path(__file__).resolve().parent


def run_page() -> None:
    st.set_page_config(page_icon=str(HERE / "icon.svg"), layout="wide", initial_sidebar_state=280)
    st.logo(str(HERE / "logo.svg"), icon_image=str(HERE / "icon.svg"))
    st.html(HERE / "style.css")
    page = st.navigation([navigation.page(name) for name in navigation.TITLES], position="hidden")
    state.keep_project_in_address()
    navigation.draw_sidebar()
    with background.page(page.url_path or START):
        uploads.finish_loading()
        with views.explaining():
            page.run()


def show_bug(error: Exception) -> bool:
    """Streamlit has logged the traceback. The page gets none of it."""
    st.error(
        "PrepLab met a fault of its own, and the server's log has the details. Your file and "
        "settings are saved. Undo the last change, or try another setting."
    )
    return True
