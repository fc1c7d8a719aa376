/** Share groups as their coordinators show them: members, offsets and stored state. */
package dev.freshet.compat.sharegroups;
