#include "app/engine/document/document.h"
#include "app/gui/jobs/background_work.h"
#include "app/gui/panels/panels.h"
#include "app/gui/state/ui_state.h"
#include "app/gui/widgets/widgets.h"
#include "loaders/io/file_system.h"

#include <fmt/chrono.h>

#include <algorithm>

namespace cairn {
namespace {

/// Returns true if the user dismissed the message.
bool draw_message(const std::string& text, std::uint32_t color) {
    draw_separator();
    ImGui::PushTextWrapPos(ImGui::GetWindowContentRegionMax().x - from_em(1.5F));
    draw_label(text, color);
    ImGui::PopTextWrapPos();
    return draw_close_button(from_em(1));
}

/// Like `draw_message`, in the color of the severity.
bool draw_diagnostic(const Diagnostic& diagnostic, const std::string& suffix = {}) {
    constexpr std::array severity_colors{theme::text, theme::accent, theme::danger};
    record_message(diagnostic);
    return draw_message(diagnostic.to_string() + suffix,
                        severity_colors[static_cast<std::size_t>(diagnostic.severity)]);
}

/// Returns true if `layer` should be closed.
bool draw_layer_diagnostics(const Layer& layer, Document& document, UiState& ui_state, const ActionRunner& run_action) {
    const std::size_t remaining_count = layer.diagnostics.size() - 1;
    if (draw_diagnostic(
            layer.diagnostics.front(),
            remaining_count == 0 ? "" : fmt::format("\n{} more parts could not be read.", remaining_count))) {
        document.execute(DismissLayerDiagnostics{layer.id});
        return !layer.tree && !layer.is_opening() && !layer.is_project_layer;
    }
    ReadOptions read_options = layer.read_options;
    bool is_submitted = false;
    if (layer.diagnostics.front().code == DiagnosticCode::ambiguous_columns) {
        std::string& columns = ui_state.layer_drafts.columns.try_emplace(layer.id, read_options.columns).first->second;
        ImGui::SetNextItemWidth(-from_em(6));
        draw_text_field("##columns", columns, "Columns, such as id,y,x,z");
        is_submitted = is_field_submitted();
        read_options.columns = columns;
        ImGui::SameLine();
    }
    if (draw_button("Retry") || is_submitted)
        document.execute(ReopenLayer{layer.id, layer.uris, std::move(read_options)});
    if (!layer.is_project_layer || layer.tree) return false;
    ImGui::SameLine();
    if (draw_button("Locate…")) {
        ui_state.requests.layer_id_to_locate = layer.id;
        run_action("locate");
    }
    return false;
}

void draw_outage_message(const Diagnostic& diagnostic) {
    record_message(diagnostic);
    draw_separator();
    draw_paragraph(diagnostic.to_string(), theme::danger);
    draw_paragraph("Loading resumes automatically when the server responds.", theme::muted);
}

bool is_any_layer_fully_clipped(const Document& document) {
    const auto is_fully_clipped = [](const StyledTree& styled_tree) {
        return styled_tree.style->filter.clip.classify_overlap(styled_tree.tree->get_extent()) == Overlap::none;
    };
    return document.get_settings().filter.clip.is_set() &&
           std::ranges::any_of(document.get_scene().get_styled_trees(), is_fully_clipped);
}

void draw_remove_clip_prompt(Document& document) {
    draw_separator();
    draw_paragraph("The clip hides an entire layer.", theme::text);
    if (draw_button("Remove the clip")) document.execute(SetClip{});
}

bool is_indexing(const Layer& layer) {
    return layer.get_indexing_progress().has_value();
}

/// Returns true if the user clicked Cancel.
bool draw_progress(const std::string& title, double progress) {
    draw_separator();
    draw_label(title);
    draw_right_label(fmt::format("{:.0f}%", 100 * progress), theme::muted);
    const float button_width = from_em(4.5F);
    draw_progress_bar(progress, ImGui::GetContentRegionAvail().x - button_width - from_em(0.5F));
    align_right(button_width);
    return draw_button("Cancel", {button_width, 0});
}

void draw_recovery_prompt(AutosaveManager& autosave_manager, const ActionRunner& run_action) {
    const auto write_time = std::chrono::file_clock::to_sys(autosave_manager.get_orphan()->get_write_time());
    const std::time_t timestamp =
        std::chrono::system_clock::to_time_t(std::chrono::time_point_cast<std::chrono::seconds>(write_time));
    const WidgetScope scope("recovery");
    const bool is_dismissed = draw_message(
        fmt::format("Cairn terminated with unsaved changes from {:%Y-%m-%d %H:%M}.", fmt::localtime(timestamp)),
        theme::text);
    if (draw_primary_button("Recover", {})) run_action("recover");
    ImGui::SameLine();
    if (draw_button("Discard")) autosave_manager.discard_orphan();
    if (is_dismissed) autosave_manager.ignore_orphans();
}

/// Returns true if the user clicked Cancel.
bool draw_screenshot_status(const ScreenshotJob& job) {
    const WidgetScope scope("screenshot");
    draw_spinner();
    ImGui::SameLine();
    draw_label(job.get_status());
    return draw_button("Cancel");
}

void draw_layer_messages(Document& document, UiState& ui_state, const ActionRunner& run_action) {
    std::optional<CloseLayer> close_command;
    for (std::size_t index = 0; const Layer& layer : document.get_scene().get_layers()) {
        const WidgetScope scope("layer", index++, layer.id);
        if (is_indexing(layer) && draw_progress("Indexing " + elide_text(layer.get_name(), from_em(15)),
                                                layer.get_indexing_progress().value_or(0)))
            document.execute(CancelLayerOpening{layer.id});
        if (!layer.outage_diagnostics.empty()) draw_outage_message(layer.outage_diagnostics.front());
        if (!layer.diagnostics.empty() && draw_layer_diagnostics(layer, document, ui_state, run_action))
            close_command = CloseLayer{layer.id};
    }
    if (close_command) document.execute(*close_command);
}

void draw_export_jobs(std::vector<ExportJob>& export_jobs) {
    for (std::size_t i = 0; i < export_jobs.size(); ++i) {
        const WidgetScope scope("export", i, std::hash<std::string>{}(export_jobs[i].title));
        if (draw_progress(elide_text(export_jobs[i].title, from_em(20)), export_jobs[i].job.get_progress()))
            export_jobs.erase(export_jobs.begin() + static_cast<std::ptrdiff_t>(i));
    }
}

void draw_notifications(NotificationList& notifications) {
    for (std::size_t i = 0; i < notifications.get_notifications().size(); ++i) {
        const WidgetScope scope("notification", i);
        if (draw_diagnostic(notifications.get_notifications()[i].diagnostic)) notifications.remove(i);
    }
}

}  // namespace

void draw_message_panel(Document& document, UiState& ui_state, BackgroundWork& background_work,
                        const LayoutArea& layout_area, const ActionRunner& run_action) {
    const Scene& scene = document.get_scene();
    const auto has_messages = [](const Layer& layer) {
        return is_indexing(layer) || !layer.diagnostics.empty() || !layer.outage_diagnostics.empty();
    };
    const std::optional<Diagnostic> outage = scene.get_file_system().get_io_stats().get_outage_diagnostic();
    const bool is_view_clipped = ui_state.statistics.point_count == 0 && is_any_layer_fully_clipped(document);
    const bool can_recover = background_work.autosave_manager.get_orphan() != nullptr;
    if (!is_view_clipped && !outage && !can_recover && ui_state.notifications.get_notifications().empty() &&
        !background_work.screenshot_job && background_work.export_jobs.empty() &&
        std::ranges::none_of(scene.get_layers(), has_messages))
        return;

    begin_panel("messages", layout_area, {1, 0}, from_em(25));
    if (can_recover) draw_recovery_prompt(background_work.autosave_manager, run_action);
    if (background_work.screenshot_job && draw_screenshot_status(*background_work.screenshot_job))
        background_work.screenshot_job.reset();
    draw_layer_messages(document, ui_state, run_action);
    if (is_view_clipped) draw_remove_clip_prompt(document);
    if (outage && !scene.has_outage()) draw_outage_message(*outage);
    draw_export_jobs(background_work.export_jobs);
    draw_notifications(ui_state.notifications);
    ImGui::End();
}

}  // namespace cairn
