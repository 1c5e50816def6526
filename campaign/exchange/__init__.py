"""Tables and typed text, in and out: reading formulations, planning an import, exporting."""
