"""This package runs sessions: their messages, their queues and what comes next."""
