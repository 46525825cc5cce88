-- Rows that arrive other than from a transcript, as by merge, may have been masked by older rules. The next ingest
-- masks them again, and also turns that sifting took out of a wrapper.

CREATE TABLE unmasked (                 -- DERIVED: sessions whose text waits to be masked again
    session_id INTEGER PRIMARY KEY      -- 0 for the person's own rows
);

CREATE TRIGGER message_arrived AFTER INSERT ON messages BEGIN
    INSERT INTO unmasked VALUES (new.session_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER message_sifted AFTER UPDATE OF received ON messages WHEN new.received IS NOT NULL BEGIN
    INSERT INTO unmasked VALUES (new.session_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER call_arrived AFTER INSERT ON tool_calls BEGIN
    INSERT INTO unmasked VALUES (new.session_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER error_arrived AFTER UPDATE OF error ON tool_calls BEGIN
    INSERT INTO unmasked VALUES (new.session_id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER title_arrived AFTER UPDATE OF title ON sessions BEGIN
    INSERT INTO unmasked VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER note_arrived AFTER INSERT ON notes BEGIN
    INSERT INTO unmasked VALUES (0) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER promotion_arrived AFTER INSERT ON promotions BEGIN
    INSERT INTO unmasked VALUES (0) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER import_arrived AFTER INSERT ON imported_memories BEGIN
    INSERT INTO unmasked VALUES (0) ON CONFLICT DO NOTHING;
END;
