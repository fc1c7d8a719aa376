/** How records leave a log: retention, DeleteRecords and compaction. */
package dev.freshet.compat.cleanup;
