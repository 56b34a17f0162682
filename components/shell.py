"""The frame round every page."""

from pathlib import Path

import streamlit as st

from components import navigation, state, views

HERE = Path(__file__).resolve().parent
STYLE = """<style>
.st-key-steps [data-testid="stPageLink"] { margin-block: 0.2rem; }
.st-key-steps [data-testid="stCaptionContainer"] { margin: 0.1rem 0 0.25rem 1.95rem; }
.st-key-steps [data-testid="stCaptionContainer"] p { margin: 0; font-size: 12px; line-height: 1.3; }
[data-testid="stMainBlockContainer"] { padding-inline: 2rem; max-width: 100rem; }
</style>"""


def run_page() -> None:
    st.set_page_config(page_icon=str(HERE / "icon.svg"), layout="wide", initial_sidebar_state=280)
    st.logo(str(HERE / "logo.svg"), icon_image=str(HERE / "icon.svg"))
    st.html(STYLE)
    page = st.navigation([navigation.page(name) for name in navigation.TITLES], position="hidden")
    state.keep_project_in_address()
    navigation.draw_sidebar()
    with views.explaining():
        page.run()


def show_bug(error: Exception) -> bool:
    """Streamlit has logged the traceback. The page gets none of it."""
    st.error(
        "PrepLab met a fault of its own, and the server's log has the details. Your file and "
        "settings are saved. Undo the last change, or try another setting."
    )
    return True
