"""Arrays in, figures out. Nothing here needs Streamlit, so notebooks use it too."""
