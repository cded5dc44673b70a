"""A made-up CPU in each vendor's format. With COUNTS, all give a front end of 30% and a back end of 60%."""

COUNTS = {"cycles": 1000, "front.slots": 1200, "back.slots": 2400, "cpu/back.slots,cmask=1/": 600}
SKYLAKE_COUNTS = "".join(f"{count},,{event},1000,100.00,,\n" for event, count in {
    "cycles": 1000, "instructions": 900, "idq_uops_not_delivered.core": 800, "uops_issued.any": 1200,
    "uops_retired.retire_slots": 1000, "int_misc.recovery_cycles": 50}.items())


def intel_node(name, event, limit, parent=None):
    return {"MetricName": name, "LegacyName": f"metric_TMA_{name}(%)", "UnitOfMeasure": "percent", "CountDomain": "Slots",
            "Events": [{"Name": event, "Alias": "a"}, {"Name": "CPU_CLK_UNHALTED.THREAD", "Alias": "b"}],
            "Constants": [{"Name": "HYPERTHREADING_ON", "Alias": "smt_on"}], "MetricGroup": "Made;Up", "LocateWith": "#NA",
            "Formula": "100 * a / ( 4 * ( b / 2 if smt_on else b ) )", **({"ParentCategory": parent} if parent else {}),
            "Threshold": {"Formula": f"a > {limit}", "ThresholdMetrics": [{"Alias": "a", "Value": f"metric_TMA_{name}(%)"}]}}


INTEL = {"Header": {"TmaVersion": "9.9"}, "Metrics": [
    intel_node("Frontend_Bound", "FRONT.SLOTS", 35), intel_node("Backend_Bound", "BACK.SLOTS", 20),
    intel_node("Memory_Bound", "BACK.SLOTS:c1", 10, "Backend_Bound")]}

ARM = {
    "product_configuration": {"product_name": "Made Up"},
    "metrics": {"frontend_bound": {"title": "Frontend Bound", "formula": "FRONT.SLOTS / (4 * CPU_CYCLES) * 100", "units": "percent of slots"},
                "backend_bound": {"title": "Backend Bound", "formula": "-(-BACK.SLOTS) / CPU_CYCLES * 25", "units": "percent of slots"},
                "odd": {"title": "Odd", "formula": "CPU_CYCLES / 0", "units": "per cycle", "description": "Never known."}},
    "groups": {"metrics": {"L1": {"title": "One", "metrics": ["frontend_bound", "backend_bound"]}, "Rest": {"title": "Rest", "metrics": ["odd"]}}},
    "methodologies": {"topdown_methodology": {
        "metric_grouping": {"stage_1": ["L1"], "stage_2": ["Rest"]},
        "decision_tree": {"root_nodes": ["frontend_bound", "backend_bound"], "metrics": [{"name": "backend_bound", "next_items": ["Rest"]}]}}}}

LINUX = [
    {"EventName": "FRONT.SLOTS", "EventCode": "0x1"},
    {"MetricName": "tma_backend_bound", "MetricExpr": "d_ratio(BACK.SLOTS, all)", "MetricGroup": "TopdownL1", "ScaleUnit": "100%",
     "MetricThreshold": "tma_backend_bound > 0.2"},
    {"MetricName": "tma_frontend_bound", "MetricExpr": "FRONT.SLOTS / all", "MetricGroup": "TopdownL1", "ScaleUnit": "100%"},
    {"MetricName": "tma_memory_bound", "MetricExpr": "cpu@BACK.SLOTS\\,cmask\\=0x1@ / all", "MetricGroup": "TopdownL2;tma_backend_bound_group",
     "ScaleUnit": "100%"},
    {"MetricName": "all", "MetricExpr": "4 * (cycles / 2 if #SMT_on else cycles)"}]
