//! Folders of images and of text.

use crate::sandbox::{Sandbox, bars};

#[test]
fn results_for_images_name_their_files() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("images")).unwrap();
    for (number, pixels) in bars(11, 4).chunks(16).enumerate() {
        sandbox.write(&format!("images/{number}.pgm"), [b"P5 4 4 255\n", pixels].concat());
    }
    sandbox.model("images --hidden 3 --epochs 2");
    let rows = sandbox.rows("transform model.nrbm images --id file");
    assert_eq!((rows[2][0].as_str(), rows[10][0].as_str()), ("2.pgm", "10.pgm"));
    assert_eq!(rows[10][1..], sandbox.rows("transform model.nrbm images/10.pgm")[0]);
}

#[test]
fn one_document_gives_the_features_that_it_has_in_its_folder() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("notes")).unwrap();
    sandbox
        .write("notes/a.txt", "\"Fever, cough\nand wheeze")
        .write("notes/b.txt", "Fracture of the wrist");
    sandbox.model("notes --hidden 2 --epochs 5 --min-count 1");
    let together = sandbox.rows("transform model.nrbm notes");
    assert_eq!(sandbox.rows("transform model.nrbm notes/a.txt"), together[..1]);
    assert_ne!(together[0], together[1]);
}
