//! The HTML report in a real browser.

use std::process::Command;

use super::playout;

/// Clicks through the first run, and notes in the title what can be seen after each click.
const VISITOR: &str = "<script>
const player = document.querySelector('.player');
const shown = () => [...player.querySelectorAll('.frames > div')].filter(frame => frame.checkVisibility());
const press = name => [...shown()[0].querySelectorAll('.button')].find(it => it.textContent == name).click();
const look = () => shown().map(it => it.querySelector('b').textContent + it.querySelectorAll('.involved').length);
const seen = [look()];
for (const name of ['First', 'Next', 'Next', 'Back', 'Last']) { press(name); seen.push(look()); }
player.querySelectorAll('.chart label')[5].click();
seen.push(look(), 'loaded ' + performance.getEntriesByType('resource').length);
document.title = seen.join('|');
</script>";

#[test]
#[ignore = "needs Chromium"]
fn a_browser_steps_through_the_report() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("report.html");
    let spec = ["explain", "specs/car-to-x.ron", "--disable", "DriverObeysStopSignal", "--budget", "100000"];
    assert_eq!(playout(&[&spec[..], &["--html", page.to_str().unwrap()]].concat()).code, 0);
    std::fs::write(&page, std::fs::read_to_string(&page).unwrap() + VISITOR).unwrap();

    // Chromium has no sandbox for root, and refuses to start unless told so.
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|it| it.stdout == b"0\n");
    let browser = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--no-first-run", "--disable-quic", "--disable-sync", "--dump-dom"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(&page)
        .output()
        .unwrap();
    let dom = String::from_utf8_lossy(&browser.stdout);
    let title = dom.split("<title>").nth(1).and_then(|it| it.split("</title>").next()).unwrap_or_default();
    let steps = [(12, 2), (0, 0), (1, 0), (2, 0), (1, 0), (12, 2), (5, 0)];
    let expected: String = steps.map(|(step, involved)| format!("Step {step} of 12:{involved}|")).concat();
    assert_eq!(title, expected + "loaded 0", "{}", String::from_utf8_lossy(&browser.stderr));
}
