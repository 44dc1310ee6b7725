#pragma once

#include "app/engine/document/document.h"
#include "app/engine/project/autosave.h"
#include "app/gui/state/notification_list.h"
#include "app/gui/state/viewport.h"
#include "octree/core/executor.h"

namespace cairn {

/// Autosaves the unsaved changes of a window's document for crash recovery.
class AutosaveManager {
public:
    /// Collects the result of a finished write. Reports only the first failure.
    void process_finished_write(NotificationList& notifications);

    /// If `document` has changed, updates the autosave in the background, or removes it if there are no unsaved
    /// changes. Moving the camera does not trigger a write.
    void update_autosave(const Document& document, const Viewport& viewport, Executor& executor);

    bool is_writing() const { return write_job_.is_pending(); }

    /// Removes the autosave, as when the user discards unsaved changes.
    void discard_autosave();

    /// Returns the newest autosave that a crashed session left and that the user has not yet handled, or nullptr.
    const Autosave* get_orphan() const { return orphans_.empty() ? nullptr : &orphans_.front(); }

    /// Makes the result of `get_orphan` this window's autosave.
    void adopt_orphan();

    /// Deletes the result of `get_orphan`.
    void discard_orphan();

    /// Leaves all orphaned autosaves for a later session.
    void ignore_orphans() { orphans_.clear(); }

private:
    std::vector<Autosave> orphans_ = Autosave::find_orphaned();
    std::shared_ptr<const Autosave> autosave_;
    std::optional<std::uint64_t> autosaved_revision_;
    /// Avoids a write when the revision has changed only because nodes were loaded.
    std::optional<Project> autosaved_project_;
    Job<std::shared_ptr<const Autosave>> write_job_;
    std::optional<Stopwatch> failure_stopwatch_;
};

}  // namespace cairn
