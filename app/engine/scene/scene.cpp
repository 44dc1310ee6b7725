#include "app/engine/scene/scene.h"

#include "loaders/io/file_system.h"
#include "octree/core/backoff.h"
#include "octree/platform/thread_priority.h"

#include <algorithm>

namespace cairn {

Scene::Scene(FileSystem& file_system, LoadOptions options, std::function<void()> on_update,
             WorkerPriority worker_priority)
    : file_system_(&file_system),
      options_(std::move(options)),
      on_update_(std::move(on_update)),
      opener_executor_({.on_job_finished = [this] { notify_update(); }}),
      streamer_([this] { notify_update(); },
                {.on_worker_started = worker_priority == WorkerPriority::low ? lower_thread_priority : nullptr}) {}

void Scene::notify_update() {
    updates_.push({});
    if (on_update_) on_update_();
}

std::uint64_t Scene::open_layers(std::vector<std::string> uris) {
    if (uris.empty()) return next_id_;
    const auto mode = uris.size() == 1 ? LayerOpener::Mode::open : LayerOpener::Mode::group;
    Layer& layer = add_layer({std::move(uris), options_.read_options, true, options_.up_axis});
    start_opening(layer, mode);
    update_orientation();
    return layer.id;
}

void Scene::open_layers(std::span<const LayerEntry> entries, CoordinateSystem coordinate_system) {
    project_coordinate_system_ = std::move(coordinate_system);
    for (const LayerEntry& entry : entries) {
        Layer& layer = add_layer(entry);
        layer.is_project_layer = true;

        if (layer.is_visible) start_opening(layer, LayerOpener::Mode::open);
    }
    update_orientation();
}

Layer& Scene::add_layer(LayerEntry entry) {
    Layer& layer = layers_.emplace_back();
    static_cast<LayerEntry&>(layer) = std::move(entry);
    layer.detected_up_axis.reset();
    layer.id = next_id_++;
    ++revision_;
    layer.read_options.temporary_directory = options_.read_options.temporary_directory;
    return layer;
}

void Scene::start_opening(Layer& layer, LayerOpener::Mode mode) {
    LoadOptions options = options_;
    options.read_options = layer.read_options;
    layer.opener = std::make_unique<LayerOpener>(opener_executor_, mode, layer.uris, *file_system_, std::move(options),
                                                 [this] { notify_update(); });
    if (!layer.tree) {
        layer.state = LayerState::opening;
    } else {
        layer.state = layer.is_overview() ? LayerState::previewing : LayerState::reopening;
    }
}

const Layer* Scene::find_layer(std::uint64_t id) const {
    const auto layer = std::ranges::find(layers_, id, &Layer::id);
    return layer != layers_.end() ? &*layer : nullptr;
}

Layer* Scene::find_mutable_layer(std::uint64_t id) {
    const auto layer = std::ranges::find(layers_, id, &Layer::id);
    return layer != layers_.end() ? &*layer : nullptr;
}

void Scene::close_layer(std::uint64_t id) {
    const auto layer = std::ranges::find(layers_, id, &Layer::id);
    if (layer == layers_.end()) return;
    discard_tree(layer->tree);
    discard_tree(layer->pending_tree);
    layers_.erase(layer);
    update_orientation();
    ++revision_;
}

void Scene::set_layer_visible(std::uint64_t id, bool is_visible) {
    Layer* layer = find_mutable_layer(id);
    if (layer == nullptr || layer->is_visible == is_visible) return;
    layer->is_visible = is_visible;
    if (layer->state == LayerState::deferred) start_opening(*layer, LayerOpener::Mode::open);
    ++revision_;
}

void Scene::set_layer_up_axis(std::uint64_t id, std::optional<UpAxis> up_axis) {
    Layer* layer = find_mutable_layer(id);
    if (layer == nullptr || layer->up_axis == up_axis) return;
    layer->up_axis = up_axis;
    update_orientation();
    ++revision_;
}

void Scene::update_orientation() {
    orientation_ = SceneOrientation::from_layers(layers_);
    for (Layer& layer : layers_) orientation_.orient_layer(layer);
}

bool Scene::has_rotated_layers() const {
    return std::ranges::any_of(
        layers_, [](const Layer& layer) { return layer.is_visible && layer.tree && is_rotated(*layer.tree); });
}

void Scene::set_layer_uris(std::uint64_t id, std::vector<std::string> uris) {
    if (Layer* layer = find_mutable_layer(id)) layer->uris = std::move(uris);
}

void Scene::set_read_options(std::uint64_t id, ReadOptions read_options) {
    if (Layer* layer = find_mutable_layer(id)) layer->read_options = std::move(read_options);
}

void Scene::reopen_layer(std::uint64_t id) {
    Layer* layer = find_mutable_layer(id);
    if (layer == nullptr) return;
    layer->diagnostics.clear();
    layer->outage_diagnostics.clear();
    layer->opener.reset();
    start_opening(*layer, LayerOpener::Mode::open);
    ++revision_;
}

void Scene::cancel_opening(std::uint64_t id) {
    if (Layer* layer = find_mutable_layer(id); layer != nullptr && layer->is_opening()) layer->opener->cancel();
}

void Scene::clear_diagnostics(std::uint64_t id) {
    if (Layer* layer = find_mutable_layer(id)) layer->diagnostics.clear();
}

void Scene::mark_project_layers() {
    for (Layer& layer : layers_) layer.is_project_layer = true;
}

void Scene::update_styles(const RenderRequest& request) {
    for (Layer& layer : layers_) layer.update_styles(request);
}

void Scene::process_completed_loads() {
    updates_.pop_all();
    Streamer::CompletedLoads completed_loads = streamer_.process_completed_loads();
    if (completed_loads.has_changes) ++revision_;
    for (Streamer::LoadFailure& failure : completed_loads.failures) {
        const auto owns_failed_tree = [&](const Layer& candidate) {
            return candidate.tree.get() == failure.tree || candidate.pending_tree.get() == failure.tree;
        };
        Layer& layer = *std::ranges::find_if(layers_, owns_failed_tree);
        record_failure(layer, std::move(failure));
    }
    const std::uint64_t previous_revision = revision_;
    for (Layer& layer : layers_) {
        if (layer.is_opening()) process_opener_status(layer);
    }
    layers_.remove_if([](const Layer& layer) { return layer.uris.empty(); });
    if (revision_ != previous_revision) update_orientation();
    for (const Layer& layer : layers_) {
        if (layer.tree) layer.tree->update_dense_outline();
        if (layer.pending_tree) layer.pending_tree->update_dense_outline();
    }
}

void Scene::record_failure(Layer& layer, Streamer::LoadFailure failure) {
    if (failure.diagnostic.code == DiagnosticCode::server_unavailable) {
        layer.outage_diagnostics.push_back(std::move(failure.diagnostic));
        outage_stopwatch_ = {};
    } else if (failure.diagnostic.code == DiagnosticCode::corrupt_cache && !layer.corrupt_source) {
        // Rebuild only once, because an entry in a read-only cache stays corrupt.
        layer.corrupt_source = failure.tree->get_source();
        reopen_layer(layer.id);
    } else if (!layer.corrupt_source || layer.corrupt_source->lock() != failure.tree->get_source()) {
        layer.diagnostics.push_back(std::move(failure.diagnostic));
    }
}

void Scene::process_opener_status(Layer& layer) {
    LayerOpener::LoadStatus status = layer.opener->take_status();
    if (!status.source && !status.is_done) return;
    ++revision_;
    if (status.source) {
        std::ranges::copy(status.source->get_info().diagnostics, std::back_inserter(layer.diagnostics));
        add_tree(layer, status.source);
        layer.state = status.is_done && !status.error ? LayerState::ready : LayerState::previewing;
    }
    if (!status.is_done) return;

    layer.opener.reset();
    if (layer.is_overview()) {
        layer.state = LayerState::overview_only;
    } else {
        layer.state = layer.tree ? LayerState::ready : LayerState::failed;
    }
    if (status.error) {
        if (layer.is_overview()) status.error->message += "; only an overview is shown";
        layer.diagnostics.push_back(std::move(*status.error));
    }
    // A layer without URIs is removed. The groups replace it.
    if (!status.groups.empty()) layer.uris.clear();
    for (std::vector<std::string>& group : status.groups)
        start_opening(add_layer({std::move(group), layer.read_options, true, layer.up_axis}), LayerOpener::Mode::open);
}

void Scene::add_tree(Layer& layer, TreeSourcePtr source) {
    const TreeInfo& info = source->get_info();
    glm::dvec3 axis_scale = info.coordinate_system.get_axis_scale(info.get_inlier_center());
    if (info.coordinate_system.is_geographic && get_axis_scale() != glm::dvec3(1)) axis_scale = get_axis_scale();
    layer.detected_up_axis = detect_up_axis(info);
    discard_tree(layer.pending_tree);
    (layer.tree ? layer.pending_tree : layer.tree) = std::make_unique<Tree>(std::move(source), axis_scale);
}

void Scene::promote_pending_tree(std::uint64_t id) {
    Layer* layer = find_mutable_layer(id);
    if (layer == nullptr || !layer->pending_tree) return;
    discard_tree(layer->tree);
    layer->tree = std::move(layer->pending_tree);
    layer->style = layer->pending_style;
    ++revision_;
}

void Scene::discard_tree(std::unique_ptr<Tree>& tree) {
    if (tree) streamer_.remove_tree(*tree);
    tree.reset();
}

void Scene::retry_after_outage() {
    constexpr ExponentialBackoff backoff{.initial_ms = 1000, .max_ms = 15'000};
    if (!streamer_.has_suspended_loads()) {
        if (streamer_.get_missing_count() > 0) return;
        for (Layer& layer : layers_) layer.outage_diagnostics.clear();
        retry_count_ = 0;
    } else if (outage_stopwatch_.get_elapsed_ms() >
               backoff.get_delay_ms(retry_count_) * file_system_->get_retry_delay_scale()) {
        for (Layer& layer : layers_)
            layer.outage_diagnostics.resize(std::min<std::size_t>(layer.outage_diagnostics.size(), 1));
        streamer_.resume_suspended_loads();
        ++retry_count_;
    }
}

bool Scene::has_outage() const {
    return std::ranges::any_of(layers_, [](const Layer& layer) { return !layer.outage_diagnostics.empty(); });
}

void Scene::request_nodes(std::span<const Selection* const> selections, double memory_limit_bytes) {
    streamer_.request_nodes(selections, static_cast<std::uint64_t>(memory_limit_bytes));
}

std::vector<StyledTree> Scene::get_styled_trees() const {
    std::vector<StyledTree> trees;
    for (const Layer& layer : layers_) {
        if (layer.tree && layer.is_visible) trees.push_back({layer.tree.get(), &layer.style});
    }
    return trees;
}

std::vector<Tree*> Scene::get_visible_trees() const {
    return list_trees(get_styled_trees());
}

CoordinateSystem Scene::get_coordinate_system() const {
    CoordinateSystem coordinate_system = find_coordinate_system();
    coordinate_system.up_axis = orientation_.up_axis.value_or(coordinate_system.up_axis);
    return coordinate_system;
}

CoordinateSystem Scene::find_coordinate_system() const {
    for (const bool is_visible : {true, false}) {
        for (const Layer& layer : layers_) {
            if (!layer.tree || layer.is_visible != is_visible) continue;
            const CoordinateSystem& coordinate_system = layer.tree->get_info().coordinate_system;
            // The system of a rotated layer does not describe the scene's coordinates, but degrees still need scaling.
            if (coordinate_system.is_known() && (!is_rotated(*layer.tree) || coordinate_system.is_geographic))
                return coordinate_system;
        }
    }
    const auto is_unloaded = [](const Layer& layer) { return layer.is_project_layer && !layer.tree; };
    return std::ranges::any_of(layers_, is_unloaded) ? project_coordinate_system_ : CoordinateSystem{};
}

MeasurementContext Scene::make_measurement_context(const PointFilter& filter) const {
    MeasurementContext context{{}, filter, get_coordinate_system(), {}};
    for (const Layer& layer : layers_) {
        if (!layer.is_visible) continue;
        if (layer.is_opening()) {
            context.source_error =
                Diagnostic{DiagnosticCode::unavailable, "the layer is still being opened", layer.get_name()};
        } else if (layer.state != LayerState::ready) {
            context.source_error =
                Diagnostic{DiagnosticCode::unavailable, "the layer could not be opened", layer.get_name()};
        } else {
            context.sources.push_back((layer.pending_tree ? layer.pending_tree : layer.tree)->get_source());
            context.source_rotations.push_back(layer.tree->get_rotation());
        }
    }
    return context;
}

glm::dvec3 Scene::get_axis_scale() const {
    for (const Layer& layer : layers_) {
        if (layer.tree && layer.tree->get_info().coordinate_system.is_geographic) return layer.tree->get_axis_scale();
    }
    return glm::dvec3(1);
}

std::vector<glm::dvec3> Scene::get_focus_points(std::uint64_t first_id) const {
    std::vector<glm::dvec3> focus_points;
    for (const Layer& layer : layers_) {
        if (layer.tree && layer.is_visible && layer.id >= first_id && layer.tree->get_info().point_count != 0) {
            std::ranges::copy(layer.compute_framing_points(), std::back_inserter(focus_points));
        }
    }
    return focus_points;
}

std::size_t Scene::get_pending_count() const {
    return streamer_.get_missing_count() + static_cast<std::size_t>(std::ranges::count_if(layers_, &Layer::is_opening));
}

}  // namespace cairn
