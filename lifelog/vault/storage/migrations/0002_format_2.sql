-- A digest of the id of each record that was taken out, so that no repair fetches it from a backup.
CREATE TABLE removed (digest BIGINT NOT NULL);
-- Names that list. For a backup with another name, it does not tell all that has gone since.
INSERT INTO state VALUES ('removed_list', '"' || uuid() || '"');

-- True where a repair found the file missing or damaged. The key stays, for a backup that has it.
ALTER TABLE media ADD COLUMN lost BOOLEAN;

-- What was imported, as digests under the key `digest_key` of `state`. They outlast forgetting, so
-- that an import brings nothing back. `Imports` explains the columns.
CREATE TABLE taken_files (
    id VARCHAR PRIMARY KEY,
    name VARCHAR NOT NULL,
    family VARCHAR NOT NULL,
    import_id VARCHAR,
    size BIGINT NOT NULL,
    tail VARCHAR NOT NULL,
    from_s DOUBLE NOT NULL,
    until_s DOUBLE NOT NULL,
    cut_off BOOLEAN NOT NULL
);

-- The lines that each clip of a transcript was the first to have.
CREATE TABLE taken_lines (
    file_id VARCHAR,
    part INTEGER,
    digests VARCHAR[] NOT NULL,
    PRIMARY KEY (file_id, part)
);

-- A forgetting that is still to be applied to a clip, a file or a running import. `request` is JSON.
CREATE TABLE pending_forgets (
    id VARCHAR,
    subject VARCHAR,
    request VARCHAR NOT NULL,
    PRIMARY KEY (id, subject)
);

-- A vote is the log likelihood ratio that a sighting's mouth kept time with a speaker. One of format
-- 1 said only whether the mouth moved. It is scaled so that the 4.5 s which made a link still do.
CREATE TABLE timed_votes (
    speech_id VARCHAR,
    sighting_id VARCHAR,
    seconds DOUBLE NOT NULL,
    log_odds DOUBLE NOT NULL,
    PRIMARY KEY (speech_id, sighting_id)
);
INSERT INTO timed_votes
SELECT speech_id, sighting_id, seconds, seconds * if(moving, 1.34, -1) FROM votes;
DROP TABLE votes;
ALTER TABLE timed_votes RENAME TO votes;

-- Why a gap was not recorded. Format 1 kept only the sentence.
ALTER TABLE records ADD COLUMN reason VARCHAR;
UPDATE records SET reason = CASE text
    WHEN 'Lifelog was paused.' THEN 'paused'
    WHEN 'Lifelog was not running.' THEN 'not_running'
    WHEN 'It was within the quiet hours.' THEN 'quiet_hours'
    WHEN 'The screen was locked.' THEN 'screen_locked'
    WHEN 'The machine was asleep.' THEN 'asleep'
    WHEN 'The disk was nearly full.' THEN 'disk_full'
    WHEN 'Too many clips were waiting to be memorized.' THEN 'backlog'
    WHEN 'Clips could not be saved.' THEN 'unsaved'
    WHEN 'The camera was switched off.' THEN 'camera_off'
    WHEN 'The camera was not working.' THEN 'camera_failed'
    WHEN 'The microphone was not working.' THEN 'microphone_failed'
    WHEN 'The computer audio was not working.' THEN 'computer_audio_failed'
END WHERE kind = 'gap';

-- For speech, `judged` now says that its facts have been noted. The rest is caught up on.
UPDATE records SET judged = true WHERE kind = 'speech' AND clip_id IN (
    SELECT clip_id FROM records WHERE kind = 'fact' AND written_by LIKE 'model:%');

-- A gap of one device has that device as its category.
UPDATE records SET category = regexp_extract(text, '^The (microphone|camera|computer audio) ', 1)
WHERE kind = 'gap' AND regexp_matches(text, '^The (microphone|camera|computer audio) was ');

-- All the words in a kept frame. A poster is one record of the kind `writing`, but forgetting its
-- words takes every picture that shows them. The row goes when the picture expires.
CREATE TABLE frame_words (record_id VARCHAR PRIMARY KEY, model VARCHAR NOT NULL, text VARCHAR NOT NULL);

-- The parts of a kept frame that may be things. It too goes with the picture. `names` and `fits` have
-- an entry for each; `body` has their boxes, shifts and scales as float32, then their int8 vectors.
CREATE TABLE frame_regions (
    record_id VARCHAR PRIMARY KEY,
    model VARCHAR NOT NULL,
    names VARCHAR[] NOT NULL,
    fits FLOAT[] NOT NULL,
    body BLOB NOT NULL
);

-- What the owner has decided about a promise or plan, and the time for which it last notified.
CREATE TABLE reminders (
    record_id VARCHAR PRIMARY KEY,
    accepted BOOLEAN NOT NULL DEFAULT false,
    snoozed_until BIGINT,
    notified_for BIGINT
);

-- How the window lists a person. `portrait` is a sighting that the owner has chosen.
CREATE TABLE listings (entity_id VARCHAR PRIMARY KEY, hidden BOOLEAN NOT NULL, portrait VARCHAR);

-- The files in watched folders that have been tried, each as a digest of its path, size and time.
CREATE TABLE watched_files (digest VARCHAR PRIMARY KEY);

-- How each answer in chat turned out. One of format 1 is answered if a search led to what it cites.
CREATE TABLE answers (
    message_id VARCHAR PRIMARY KEY,
    answered BOOLEAN NOT NULL,
    quoted BOOLEAN NOT NULL  -- No model worded it.
);
INSERT INTO answers
SELECT id, id IN (SELECT message_id FROM steps) AND id IN (
    SELECT record_id FROM evidence JOIN records ON id = evidence_id
    WHERE position >= 0 AND kind != 'gap'), false
FROM records WHERE kind = 'message' AND category = 'answer';
