from bayes_ex.config import use_bayes_ex

c = get_config()  # noqa: F821
use_bayes_ex(c, __file__)

c.CourseDirectory.course_id = "bayes"

# Students on other accounts need an exchange outside this folder:
#
# c.Exchange.root = "/srv/exchange"

# Deadlines, and limits on students' code. Set them for the course or for one assignment:
#
# c.BayesEx.time_zone = "Europe/London"
# c.BayesEx.grace_minutes = 15
# c.BayesEx.late_per_day = 0.1
# c.BayesEx.assignments = {
#     "ps1_bayes_rule": {"due": "2027-02-01 17:00", "seconds": 20},
# }
