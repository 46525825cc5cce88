-- Mends what earlier readers stored wrongly. Files still on disk are read again; this is for those that are gone.

-- WorkBuddy's conversations were filed as CodeBuddy's when convkb ran inside WorkBuddy.
UPDATE cursors SET source = 'workbuddy'
WHERE source = 'codebuddy' AND (replace(path, '\', '/') GLOB '*/.workbuddy/projects/*'
    OR replace(path, '\', '/') GLOB '*/.workbuddy-ai/projects/*');

UPDATE sessions SET source = 'workbuddy'
WHERE source = 'codebuddy' AND (session IN (SELECT session FROM cursors WHERE source = 'workbuddy')
    OR session NOT IN (SELECT session FROM cursors WHERE session IS NOT NULL) AND (
        replace(cwd, '\', '/') GLOB '*/WorkBuddy/20[0-9][0-9]*' OR replace(cwd, '\', '/') GLOB '*/WorkBuddy/automation-*'
    ));

-- Two kinds of throwaway folder were taken for projects.
INSERT OR REPLACE INTO unmined SELECT id, '' FROM sessions
WHERE project GLOB '20[0-9][0-9]-[0-9][0-9]-[0-9][0-9]-task-[0-9]*' OR project GLOB 'automation-claw-20[0-9][0-9]*';

UPDATE sessions SET project = NULL
WHERE project GLOB '20[0-9][0-9]-[0-9][0-9]-[0-9][0-9]-task-[0-9]*' OR project GLOB 'automation-claw-20[0-9][0-9]*';

-- Prompts that programs sent counted as typed. With `unwrapped` at 0, a message is given to its reader again.
UPDATE messages SET unwrapped = 0
WHERE role = 'user' AND (coalesce(received, text) GLOB '<scheduled-task name=*'
    OR coalesce(received, text) GLOB 'Automation: *Automation ID: *'
    OR coalesce(received, text) GLOB '<message_quote*'
    OR coalesce(received, text) GLOB '*<active_memory_plugin>*')
OR session_id IN (
    SELECT session_id FROM messages WHERE role = 'user' AND (
        coalesce(received, text) GLOB 'Write a dream diary entry from these memory fragments*'
        OR coalesce(received, text) GLOB 'Context: This summary will be shown in a list to help users and Claude*'
    )
);

INSERT OR REPLACE INTO unmined SELECT DISTINCT session_id, '' FROM messages WHERE NOT unwrapped;
