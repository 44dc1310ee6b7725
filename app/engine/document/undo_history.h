#pragma once

#include "app/engine/project/project.h"

#include <map>

namespace cairn {

/// Maps layer IDs to values of `LayerEntry::up_axis`.
using LayerUpAxes = std::map<std::uint64_t, std::optional<UpAxis>>;

/// The state that undo and redo restore.
struct UndoState {
    Markup markup;
    PointFilter filter;
    /// Only those that differ from the layer's original one, so that opening or closing a layer is not an undo step.
    LayerUpAxes edited_up_axes{};

    bool operator==(const UndoState&) const = default;
};

/// Stores complete snapshots, so that a command needs no inverse.
class UndoHistory {
public:
    explicit UndoHistory(UndoState initial_state = {}) : states_{std::move(initial_state)} {}

    /// Appends `state` and returns true if it differs from the current state. Call between edits, not during a drag.
    bool record_state(const UndoState& state) {
        if (state == states_[current_index_]) return false;
        states_.resize(current_index_ + 1);
        if (states_.size() == max_state_count) states_.erase(states_.begin());
        states_.push_back(state);
        current_index_ = states_.size() - 1;
        return true;
    }

    bool can_undo() const { return current_index_ > 0; }
    bool can_redo() const { return current_index_ + 1 < states_.size(); }
    const UndoState& undo() { return states_[can_undo() ? --current_index_ : current_index_]; }
    const UndoState& redo() { return states_[can_redo() ? ++current_index_ : current_index_]; }

private:
    static constexpr std::size_t max_state_count = 1000;

    std::vector<UndoState> states_;
    std::size_t current_index_ = 0;
};

}  // namespace cairn
