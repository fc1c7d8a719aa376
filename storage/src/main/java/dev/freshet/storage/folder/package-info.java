/**
 * Data folders: their identity and lock, the directories of logs in them, and their checkpoint
 * files. Uses log and disk.
 */
@NullMarked
package dev.freshet.storage.folder;

import org.jspecify.annotations.NullMarked;
