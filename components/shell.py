"""The frame round every page."""

from pathlib import Path

import streamlit as st

from components import navigation, state, uploads, views

HERE = Path(__file__).resolve().parent
STYLE = """<style>
.st-key-conditions [data-testid^="stNumberInputStep"] { display: none; }
.st-key-steps [data-testid="stPageLink"] { margin-block: 0.2rem; }
.st-key-steps [data-testid="stCaptionContainer"] { margin: 0.1rem 0 0.25rem 1.95rem; }
.st-key-steps [data-testid="stCaptionContainer"] p { margin: 0; font-size: 12px; line-height: 1.3; }
[data-testid="stMainBlockContainer"] { padding-inline: 2rem; max-width: 100rem; }
[data-testid="stLayoutWrapper"]:has(> [class*="st-key-floating-"]) {
  position: fixed; z-index: 999991; bottom: 1.5rem; right: 2rem; width: min(28rem, 80vw);
  padding: 0.6rem 1rem; border: 1px solid #8886; border-radius: 0.4rem;
  background: light-dark(#FFFFFF, #12161D); box-shadow: 0 2px 12px #0003;
}
.st-key-copyable [data-testid="stCode"] > div { opacity: 1; visibility: visible; }
.st-key-copyable [data-testid="stCode"] button::after {
  content: "Copy"; margin-inline: 0.3rem; font-size: 0.9rem;
}
.st-key-copyable code { font-size: 0.78rem; line-height: 1.5; }
.st-key-copyable pre { line-height: 1.1; }
.st-key-detail p { font-size: 0.9rem; }
.st-key-detail button[kind="tertiary"] { min-height: 0; }
.st-key-changes code { font-size: 0.8rem; }
.st-key-facts { row-gap: 0.1rem; }
[data-testid="stCode"] .token.string { color: light-dark(#17753A, #6FCF8F); }
</style>"""


def run_page() -> None:
    st.set_page_config(page_icon=str(HERE / "icon.svg"), layout="wide", initial_sidebar_state=280)
    st.logo(str(HERE / "logo.svg"), icon_image=str(HERE / "icon.svg"))
    st.html(STYLE)
    page = st.navigation([navigation.page(name) for name in navigation.TITLES], position="hidden")
    state.keep_project_in_address()
    navigation.draw_sidebar()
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
