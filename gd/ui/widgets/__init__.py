"""What the pages are made of: controls, the header, the page shell and the play bar."""
