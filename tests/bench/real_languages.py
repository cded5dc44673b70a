"""A hot function, a contended lock, a slow downstream call and a collector under pressure, in each of four languages."""
import languages
from real_job import Job


class LanguageJob(Job):
    has_fix = False

    def record(self, recorder):
        with languages.slow_server() as url:
            return recorder("--", *languages.command(self.language, "."), self.job, url)

    def is_placed(self, workload):
        return workload["verdict"]["where"][0]["function"] == languages.FUNCTIONS[self.language][self.job]


JOBS = [type(job, (LanguageJob,), dict(title=f"language {language}, {job}", language=language, job=job, truth=languages.CAUSES[job]))
        for language in languages.FUNCTIONS for job in ["hot", "lock", "downstream", "garbage"]]
