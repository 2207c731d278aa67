"""Programs that run generated code where this CPU cannot. Each is started as a child process."""
