# The command prints a line for each project, as PROJECT:USER,USER. Further fields in the middle are ignored.
command: [getent, group]
